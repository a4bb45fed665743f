#pragma once

#include "recorder/sources/events/target.h"
#include "recorder/sources/system_counters/counter_recorder.h"

namespace kreel::recorder {

struct CounterOptions {
  bool wanted = false;
  Duration interval = std::chrono::seconds(1);

  void declare(Options& options);
};

std::unique_ptr<CounterRecorder> make_counter_recorder(const CounterOptions& options, const Target& target,
                                                       CounterSource cgroups);

}  // namespace kreel::recorder
