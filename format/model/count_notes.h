// How events that are counted, and not sampled, are stored. Each has a note type of its own, and each note is
// one reading: what was counted on one CPU since the reading before. So a note means the same in any part of
// a trace, whatever was cut or lost around it.
#pragma once

#include <array>
#include <optional>

#include "format/base/time.h"
#include "format/model/event_type.h"

namespace kreel {

struct CountReading {
  Cpu cpu = Cpu::none;  // none: wherever the target ran
  uint64_t count = 0;
  // The kernel shares too few hardware counters among events in turn. `count` is of the running time.
  uint64_t enabled_ns = 0;
  uint64_t running_ns = 0;
  Duration span{};          // since the reading before, or the start
  bool is_partial = false;  // the CPU came online, and went unwatched for a part of the span

  // Of a type for which counted_event() gives a name.
  static CountReading from(const Record& record);
  std::array<uint64_t, 6> slots() const;
};

// `event` is such as "cycles:u" or "irq:softirq_entry".
EventType make_count_type(std::string_view event);
// The name that make_count_type was given. Nothing for any other type.
std::optional<std::string_view> counted_event(const EventType& type);

// In TraceInfo::settings: the time between readings.
inline constexpr std::string_view kCountIntervalSetting = "stat.interval_ns";
// On the types, counted or sampled, that stand for split locks.
inline constexpr std::string_view kSplitLockAttribute = "split-lock";

}  // namespace kreel
