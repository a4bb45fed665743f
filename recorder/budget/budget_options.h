#pragma once

#include "format/base/options.h"
#include "format/base/time.h"

namespace kreel::recorder {

struct BudgetOptions {
  static constexpr double kDefaultPercent = 1;

  std::optional<double> max_overhead;  // in percent
  bool is_unlimited = false;           // --max-overhead none
  std::optional<Duration> min_history;
  bool no_bpf = false;

  void declare(Options& options);
};

}  // namespace kreel::recorder
