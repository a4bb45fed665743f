#pragma once

#include <optional>
#include <span>

#include "format/model/gap.h"

namespace kreel::recorder {

// Turns what is known about one ring buffer's losses into gaps, so that each lost record is counted once.
//
// The buffer shows when records were lost: it is found full, or it holds a LOST record, which has a total but
// comes only once there is room again. The events' loss counters show how many of each type, but can be slow
// to read. So a loss is first suspected, then the counters are read, and then the gap is made.
class LossLedger {
 public:
  // `previous` is the time of the last record that did fit.
  void was_full(Time previous);
  void lost_record(Time previous, Time time, uint64_t count);

  bool has_overflowed() const { return has_overflowed_; }
  bool wants_counts() const { return suspected_.has_value() && !asked_.has_value(); }
  void asked();
  // `totals` has each type's losses since the start, read between `first` and `last`.
  std::optional<Gap> counted(std::span<const uint64_t> totals, Time first, Time last);
  // Makes the gap without the counters, which old kernels lack and which cannot be read on a locked-up CPU.
  std::optional<Gap> give_up(Time now);

  // A lower bound on the start of any gap still to be returned.
  Time earliest() const;

 private:
  void suspect(Time begin);

  std::optional<Time> suspected_;  // the earliest start of a suspected loss
  std::optional<Time> asked_;      // the same, for a loss whose counters are being read
  bool is_open_ended_ = false;     // the buffer was full, and no LOST record has come since
  Time settled_{};                 // losses before this time are in a gap already
  bool has_overflowed_ = false;    // at any time so far
  Time last_reported_{};
  uint64_t reported_ = 0;  // the sum of the LOST records
  uint64_t in_gaps_ = 0;
  std::vector<uint64_t> totals_;
};

}  // namespace kreel::recorder
