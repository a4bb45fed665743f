#pragma once

#include <cstdint>

#include "format/base/time.h"

namespace kreel::recorder {

// The length from which one kind of wait is recorded. It doubles while there are too many records, and slowly
// falls again.
class WaitThreshold {
 public:
  static constexpr std::chrono::milliseconds kLowest{10};

  explicit WaitThreshold(double records_per_second) : wanted_rate_(records_per_second) {}

  // `records` counts from the start of the recording.
  void update(Time now, uint64_t records);
  Duration value() const { return value_; }

 private:
  double wanted_rate_;
  Duration value_ = kLowest;
  double excess_ = 0;  // records beyond the wanted rate
  uint64_t records_ = 0;
  Time updated_{};
  Time period_start_{};
  uint64_t records_at_period_start_ = 0;
};

}  // namespace kreel::recorder
