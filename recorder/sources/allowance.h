#pragma once

#include <atomic>
#include <memory>

#include "format/base/time.h"

namespace kreel::recorder {

// The share of one CPU that a background reader may take. All the readers of a recording have one pace, which
// the Governor lowers while they would exceed the budget together. Any thread may use a copy.
class Allowance {
 public:
  using Pace = std::atomic<double>;

  // NOLINTNEXTLINE(google-explicit-constructor): a plain number is a fixed allowance
  Allowance(double cpus = 0, std::shared_ptr<const Pace> pace = nullptr)
      : cpus_(cpus), pace_(std::move(pace)) {}

  double cpus() const { return pace_ ? cpus_ * pace_->load(std::memory_order_relaxed) : cpus_; }
  // Whether it is a part of a budget, which holds over any ten seconds. Long work must then be spread out.
  bool is_of_budget() const { return pace_ != nullptr; }
  // How long a reader must rest after work that took this much CPU time.
  Duration time_to_earn(Duration cost) const { return std::chrono::duration_cast<Duration>(cost / cpus()); }

 private:
  double cpus_;
  std::shared_ptr<const Pace> pace_;
};

}  // namespace kreel::recorder
