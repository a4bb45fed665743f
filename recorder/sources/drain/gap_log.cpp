#include "recorder/sources/drain/gap_log.h"

#include <fmt/core.h>

#include "format/base/strings.h"
#include "recorder/log/messages.h"

namespace kreel::recorder {

void GapLog::add(const Gap& gap) {
  // The status and the summary report the levels by themselves.
  if (is_routine(gap.reason) || is_lower_level(gap.reason)) return;
  totals_.add(gap);
  if (gap.reason != GapReason::paused) warnings_[gap.reason].has_news = true;
}

void GapLog::warn_if_due(Time now) {
  for (auto& [reason, warning] : warnings_) {
    if (!warning.has_news || now < warning.due) continue;
    const bool is_last = now == Time::max();
    warn(fmt::format("{}{}{}", is_last ? "" : "so far, ", what_is_missing(reason, totals_.of(reason)),
                     remedy_for(reason)));
    warning = {false, is_last ? now : now + warning.pause,
               std::min<Duration>(2 * warning.pause, std::chrono::hours(1))};
  }
}

std::string GapLog::summary() const {
  std::vector<std::string> parts;
  for (const auto& [reason, total] : totals_.by_reason()) parts.push_back(what_is_missing(reason, total));
  return join(parts, "; ");
}

}  // namespace kreel::recorder
