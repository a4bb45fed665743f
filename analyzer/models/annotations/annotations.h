// The notes that people attach to a time or a range of a trace after it was recorded.
#pragma once

#include "analyzer/replay/replay.h"

namespace kreel::analyzer {

struct Annotation {
  TimeRange range;  // of length 0 for an instant
  std::string text;

  bool operator==(const Annotation&) const = default;
};

// The type "kreel:note". An event's time is where the range begins.
EventType make_annotation_type();

class Annotations {
 public:
  static constexpr size_t kMost = 10'000, kLongestText = 1000;

  // For Replay::model.
  explicit Annotations(Replay& replay);
  Annotations(const Annotations&) = delete;
  Annotations& operator=(const Annotations&) = delete;

  // Those replayed so far, whatever the selection, in order of their beginnings.
  const std::vector<Annotation>& all() const { return all_; }

 private:
  std::vector<Annotation> all_;
};

// Those of the whole trace. It reads nothing from a trace that has none.
std::vector<Annotation> read_annotations(const TraceReader& trace);

}  // namespace kreel::analyzer
