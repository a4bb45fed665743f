// Counters of the whole machine. `root` is the folder that holds /proc and /sys; only tests set it.
#pragma once

#include <vector>

#include "recorder/sources/system_counters/counter_source.h"

namespace kreel::recorder {

// The groups cpu, memory, pressure and disk, which the kernel gives without waiting for any task.
std::vector<CounterSource> lock_free_counters(const std::string& root = "");
// The groups slab and network, which wait for a mutex or a driver.
std::vector<CounterSource> blocking_counters(const std::string& root = "");

}  // namespace kreel::recorder
