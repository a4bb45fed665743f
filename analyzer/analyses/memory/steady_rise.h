#pragma once

#include "analyzer/models/system_counters/counter_series.h"

namespace kreel::analyzer {

struct SteadyRise {
  // It takes this many steps, and so one more sample.
  static constexpr size_t kFewestSteps = 4;

  TimeRange time;
  int64_t from = 0, to = 0;
  bool is_slowing = false;  // in its last third, to under half its mean rate

  int64_t amount() const { return to - from; }
  double per_second() const {
    return static_cast<double>(amount()) / std::chrono::duration<double>(time.end - time.begin).count();
  }
};

// Finds where a counter rose in many small steps and until near its last sample. In a long series, that may
// be only its last minutes, if those reached new heights.
std::optional<SteadyRise> find_steady_rise(const CounterSeries& series);

}  // namespace kreel::analyzer
