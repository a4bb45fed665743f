#pragma once

#include "format/recording/presets/preset.h"
#include "recorder/sources/system_counters/counter_recorder.h"

namespace kreel::recorder {

// Notices memory that keeps growing, however slowly, and says which allocations a burst should follow.
//
// Each counter has a ratchet. It moves up when the counter has gained a step, and starts anew when the
// counter has lost one. A few moves in a row are growth.
class GrowthWatch {
 public:
  struct Symptom {
    AllocationChoice choice;  // empty if only processes grow
    std::string cause;        // "the slab cache dentry keeps growing"
    Duration length;          // for the burst: longer each time, as a slow leak needs
  };

  explicit GrowthWatch(Pid own_pid) : own_pid_(own_pid) {}

  void note(const CounterChange& change);
  // What has grown since it was last followed, unless that was only lately.
  std::optional<Symptom> symptom(Time now) const;
  // Call this when a burst has started for symptom(now).
  void note_followed(Time now);

 private:
  struct Ratchet {
    int64_t level = 0;
    int64_t gained = 0;  // in the moves so far
    int moves = 0;
    bool has_news = false;
  };
  struct Patience {
    Time next{};
    Duration pause{};
  };

  bool is_due(const std::string& counter, const Ratchet& ratchet, Time now) const;

  const Pid own_pid_;
  std::map<std::string, Ratchet, std::less<>> ratchets_;  // by the counter's full name
  std::map<std::string, Patience> patience_;              // the same, but all processes share one
};

}  // namespace kreel::recorder
