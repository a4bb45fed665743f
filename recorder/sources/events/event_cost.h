// The CPU time that the kernel spends on events. No counter gives it, so the recorder estimates it from the
// number of events. docs/reference/performance.md compares the estimates with measurements.
#pragma once

#include "recorder/sources/events/event_plan.h"

namespace kreel::recorder {

// Nanoseconds on the reference machine, by EventUse.
using EventCosts = std::array<uint64_t, kEventUses>;

// For one sample, apart from its size.
uint64_t cost_of_sample(const PlannedEvent& event, bool is_virtual_machine);
// For the frames and the other data in a record of this size.
constexpr uint64_t cost_of_bytes(size_t bytes) { return bytes / 2; }

// For a record of a task or a mapping, with the wakeup of the recorder.
inline constexpr uint64_t kCostOfSideBand = 2000;

// For one context switch and its wakeup: with stack traces, and in the BPF programs for long waits. The first
// includes the recorder's own work.
inline constexpr uint64_t kCostOfFullSwitch = 11'000, kCostOfTimedSwitch = 260;
// For the BPF programs that note which lock a task waits for.
inline constexpr uint64_t kCostOfContention = 100;
// For an allocation or a free that the BPF programs look at, and do not sample.
inline constexpr uint64_t kCostOfAllocationCall = 75;

// How many times as long this machine takes for kernel code as the reference machine. Takes about 0.2 ms.
double measure_slowness();

}  // namespace kreel::recorder
