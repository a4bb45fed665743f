// How counted (not sampled) events are stored. Each has its own note type, and each note is one reading: the
// count on one CPU since the previous reading. Because readings are increments, a note stays meaningful when
// the trace around it is cut or lost.
#pragma once

#include <array>
#include <optional>

#include "format/base/time.h"
#include "format/model/event_type.h"

namespace kreel {

struct CountReading {
  Cpu cpu = Cpu::none;  // none: wherever the target ran
  uint64_t count = 0;
  // When hardware counters are scarce, the kernel multiplexes them. `count` covers only `running_ns`.
  uint64_t enabled_ns = 0;
  uint64_t running_ns = 0;
  Duration span{};          // since the previous reading, or since the start
  bool is_partial = false;  // the CPU came online, and was not counted for part of the span

  // `record` must be of a type for which counted_event() returns a name.
  static CountReading from(const Record& record);
  std::array<uint64_t, 6> slots() const;
};

// `event` is a name such as "cycles:u" or "irq:softirq_entry".
EventType make_count_type(std::string_view event);
// The name that make_count_type was given. Nothing for any other type.
std::optional<std::string_view> counted_event(const EventType& type);

// In TraceInfo::settings: the time between readings.
inline constexpr std::string_view kCountIntervalSetting = "stat.interval_ns";
// The attribute that marks a counted or sampled event type as split locks.
inline constexpr std::string_view kSplitLockAttribute = "split-lock";

}  // namespace kreel
