#pragma once

#include "format/file/write/segment_history.h"
#include "recorder/control/control_server.h"
#include "recorder/flight/flight_options.h"
#include "recorder/output/output.h"
#include "recorder/threads/worker.h"

namespace kreel::recorder {

// Decides when the history is saved, within the limits on rate and number, and has `worker` write it.
class Snapshots {
 public:
  Snapshots(const FlightOptions& options, OutputOptions output, const SegmentHistory& history, Worker& worker,
            bool quiet);

  // Fails now if snapshots could not be written later. Writes nothing.
  static void check_output(const OutputOptions& output);

  // Returns whether this starts a new snapshot. A request during another's --after period shares that
  // snapshot. One over the limits is refused. `respond`, if not empty, gets the result in either case.
  bool request(Time time, Respond respond);
  // When to take the pending snapshot: after --after, or sooner if its trigger is in danger of being dropped.
  std::optional<Time> due(Time now);
  // True once the events since the waiting request fill half of the history.
  bool is_short_of_history() const;
  // Saves the history, whose last segment has just been closed.
  void take(Bytes end_frame);

  bool is_writing() const { return writing_ > 0; }
  uint64_t written() const { return written_; }
  uint64_t refused() const { return refused_; }
  bool has_failed() const { return has_failed_; }
  // Such as "trace-TIME.kreel".
  std::string pattern() const;

 private:
  struct Waiting {
    Time time;
    Time due;
    double turns;
    std::vector<Respond> responds;
  };

  std::string refusal(Time time) const;
  void report(const Waiting& waiting, const std::string& path, const std::string& error);

  const FlightOptions& options_;
  const OutputOptions output_;
  const SegmentHistory& history_;
  Worker& worker_;
  const bool quiet_;

  std::optional<Waiting> waiting_;
  std::optional<Time> last_;
  uint64_t writing_ = 0;
  uint64_t written_ = 0;
  uint64_t refused_ = 0;
  bool has_warned_ = false;
  bool has_failed_ = false;
};

}  // namespace kreel::recorder
