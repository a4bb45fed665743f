#include "recorder/budget/wait_threshold.h"

#include <algorithm>
#include <utility>

#include "recorder/budget/spending.h"

namespace kreel::recorder {

void WaitThreshold::update(Time now, uint64_t records) {
  using namespace std::chrono_literals;
  // One stall can end the waits of hundreds of threads at once. That alone should not raise the threshold.
  constexpr double kSecondsOfExcess = 8;
  constexpr Duration kPeriod = 10s, kHighest = 1min;
  const double allowed = wanted_rate_ * to_seconds(now - std::exchange(updated_, now));
  const auto fresh = static_cast<double>(records - std::exchange(records_, records));
  excess_ = std::max(excess_ - allowed, 0.0) + fresh;
  if (excess_ > kSecondsOfExcess * wanted_rate_) {
    value_ = std::min(2 * value_, kHighest);
    excess_ = (kSecondsOfExcess - 1) * wanted_rate_;
  } else if (now - period_start_ < kPeriod) {
    return;
  } else if (const double rate =
                 static_cast<double>(records - records_at_period_start_) / to_seconds(now - period_start_);
             rate < wanted_rate_ / 4 && now - period_start_ < 2 * kPeriod) {
    value_ = std::max<Duration>(value_ / 2, kLowest);
  }
  period_start_ = now;
  records_at_period_start_ = records;
}

}  // namespace kreel::recorder
