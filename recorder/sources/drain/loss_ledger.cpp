#include "recorder/sources/drain/loss_ledger.h"

#include <algorithm>
#include <utility>

namespace kreel::recorder {

void LossLedger::suspect(Time begin) {
  has_overflowed_ = true;
  suspected_ = std::min(suspected_.value_or(kEndOfTime), std::max(begin, settled_));
}

void LossLedger::was_full(Time previous) {
  is_open_ended_ = true;
  suspect(previous);
}

void LossLedger::lost_record(Time previous, Time time, uint64_t count) {
  is_open_ended_ = false;
  reported_ += count;
  last_reported_ = time;
  if (reported_ > in_gaps_) suspect(previous);
}

void LossLedger::asked() { asked_ = std::exchange(suspected_, std::nullopt); }

Time LossLedger::earliest() const {
  return std::min(asked_.value_or(kEndOfTime), suspected_.value_or(kEndOfTime));
}

std::optional<Gap> LossLedger::counted(std::span<const uint64_t> totals, Time first, Time last) {
  Gap gap{.begin = earliest() == kEndOfTime ? settled_ : earliest()};
  totals_.resize(totals.size());
  uint64_t total = 0, fresh = 0;
  for (size_t type = 0; type < totals.size(); ++type) {
    const uint64_t more = totals[type] - std::exchange(totals_[type], totals[type]);
    if (more > 0) gap.types.push_back({TypeId{static_cast<uint32_t>(type)}, more});
    total += totals[type];
    fresh += more;
  }
  asked_.reset();
  settled_ = std::max(settled_, first);
  if (suspected_) suspected_ = std::max(*suspected_, settled_);
  if (total <= in_gaps_) return std::nullopt;
  gap.lost = total - std::exchange(in_gaps_, total);
  // Some of these losses are in an earlier gap, whose types are unknown, so the counts by type do not apply.
  if (fresh != gap.lost) gap.types.clear();
  gap.end = reported_ >= total ? std::min(last_reported_, last) : last;
  gap.begin = std::min(gap.begin, gap.end);
  return gap;
}

std::optional<Gap> LossLedger::give_up(Time now) {
  const Time begin = earliest();
  asked_.reset();
  suspected_.reset();
  const uint64_t lost = reported_ - std::min(reported_, in_gaps_);
  if (begin == kEndOfTime || (lost == 0 && !is_open_ended_)) return std::nullopt;
  in_gaps_ += lost;
  settled_ = std::max(begin, is_open_ended_ ? now : last_reported_);
  return Gap{.begin = begin, .end = settled_, .lost = lost};
}

}  // namespace kreel::recorder
