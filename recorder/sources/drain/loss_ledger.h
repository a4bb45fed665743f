#pragma once

#include <optional>
#include <span>

#include "format/model/gap.h"

namespace kreel::recorder {

// Turns what is known about one ring's losses into gaps, so that each lost record is counted once.
//
// The ring says when: it is found full, or holds a LOST record, which has a total and comes only once there
// is room again. The events' own counters say how many of which type, but reading them can take a while. So
// a loss is first suspected, then counts are asked for, and their answer settles it.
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
  // Settles without counters, which old kernels lack and a locked CPU does not answer for.
  std::optional<Gap> give_up(Time now);

  // No gap still to come begins earlier.
  Time earliest() const;

 private:
  void suspect(Time begin);

  std::optional<Time> suspected_;  // where a loss may begin
  std::optional<Time> asked_;      // likewise, for one whose counts are on their way
  bool is_open_ended_ = false;     // the ring was full, and no LOST record has come since
  Time settled_{};                 // what was lost before this is in a gap
  bool has_overflowed_ = false;    // ever
  Time last_told_{};
  uint64_t told_ = 0;  // by LOST records
  uint64_t in_gaps_ = 0;
  std::vector<uint64_t> totals_;
};

}  // namespace kreel::recorder
