#include "recorder/sources/system_counters/counter_options.h"

#include "format/base/error.h"
#include "format/base/units.h"
#include "recorder/sources/system_counters/system_counters.h"
#include "recorder/sources/system_counters/target_counters.h"

namespace kreel::recorder {

void CounterOptions::declare(Options& options) {
  using namespace std::chrono_literals;
  options.flag("--counters", "Also sample CPU, memory, slab, pressure, network, disk and cgroup figures",
               wanted);
  options.value("--counter-interval", "DURATION", "The time between samples of --counters (default: 1s)",
                [this](std::string_view text) {
                  wanted = true;
                  interval = parse_duration(text);
                  if (interval < 10ms || interval > 1h) throw UsageError("it must be from 10ms to 1h");
                });
}

std::unique_ptr<CounterRecorder> make_counter_recorder(const CounterOptions& options, const Target& target,
                                                       CounterSource cgroups) {
  std::vector<std::vector<CounterSource>> lists{
      lock_free_counters(), blocking_counters(), {std::move(cgroups)}};
  if (auto source = target_counters(target)) lists.push_back({std::move(*source)});
  return std::make_unique<CounterRecorder>(options.interval, lists);
}

}  // namespace kreel::recorder
