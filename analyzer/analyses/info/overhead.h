#pragma once

#include "analyzer/replay/replay.h"
#include "analyzer/results/report.h"

namespace kreel::analyzer {

// What the recording cost the machine by the recorder's estimate, and how long it spent at each level of
// detail.
class RecordingCost {
 public:
  // Subscribes, and must not move.
  explicit RecordingCost(Replay& replay);
  RecordingCost(const RecordingCost&) = delete;
  RecordingCost& operator=(const RecordingCost&) = delete;

  // For a replay that reads only the index: reads the end of the file, which has the totals.
  void read_end();
  // `gaps` are those of the selected time.
  std::vector<Fact> facts(const GapTotals& gaps) const;
  void next_interval();

 private:
  struct Total {
    Time time;
    double seconds = 0;
  };

  void subscribe(Replay& replay);
  std::optional<double> percent() const;

  const Replay& replay_;
  Total base_;  // the last before the selected time, or else the recording's start
  std::optional<Total> last_;
  Time interval_begin_{};
  Duration between_files_{};
  bool has_restarted_ = false;
};

}  // namespace kreel::analyzer
