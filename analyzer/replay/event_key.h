// The key that pairs an event with others, such as "pid" or "dev+sector".
#pragma once

#include <array>

#include "format/model/event.h"

namespace kreel::analyzer {

class EventKey {
 public:
  static constexpr size_t kMostParts = 4;
  // Text is hashed.
  using Values = std::array<uint64_t, kMostParts>;

  enum class Source : uint8_t { cpu, pid, tid, comm, cgroup, integer, text };

  // Each part is a field, or else cpu, pid, tid, comm or cgroup. In capitals, these five mean the same even
  // if the event has a field of that name. Throws UsageError.
  EventKey(std::string_view text, const EventType& type);

  Values of(const Event& event) const;
  size_t size() const { return parts_.size(); }
  Source source(size_t part) const { return parts_[part].source; }
  // Null unless the source is `integer` or `text`.
  const Field* field(size_t part) const { return parts_[part].field; }
  // Whether the part's value is a task's id.
  bool names_task(size_t part) const { return parts_[part].names_task; }
  // Whether events with one key are all on one CPU, or all in one process.
  bool keeps_to_a_cpu() const;
  bool keeps_to_a_process() const;

 private:
  struct Part {
    Source source;
    const Field* field;
    bool names_task;
  };

  static Part resolve(std::string_view name, const EventType& type);
  static uint64_t read(const Part& part, const Event& event);

  std::vector<Part> parts_;
};

}  // namespace kreel::analyzer
