// What a recording has cost the machine, by the recorder's own estimate.
#pragma once

#include <chrono>
#include <string_view>

#include "format/model/event_type.h"

namespace kreel::overhead_note {

// The recorder writes the note this often, and at the end of a trace.
inline constexpr std::chrono::seconds kPeriod{10};
// In TraceInfo::settings, if the recording had a budget: --max-overhead, in percent.
inline constexpr std::string_view kBudgetSetting = "budget.percent";
// Also there: how many times as long the machine took for kernel code as a current server does.
inline constexpr std::string_view kSlownessSetting = "machine.slowness";

// CPU time in nanoseconds since TraceInfo::start, on all CPUs together. Start-up is in neither.
enum Slot : uint8_t { kKernel, kRecorder };

inline EventType make_type() {
  EventType type{.name = "kreel:overhead", .source = EventSource::note};
  type.add_field({.name = "kernel_ns", .c_type = "u64"});
  type.add_field({.name = "recorder_ns", .c_type = "u64"});
  return type;
}

}  // namespace kreel::overhead_note
