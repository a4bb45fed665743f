#pragma once

#include <string_view>
#include <vector>

#include "format/base/ids.h"
#include "format/base/time.h"

namespace kreel {

enum class GapReason : uint8_t {
  lost,          // a ring buffer was full, or the recorder had no room
  side_band,     // records of tasks and mappings are missing: names may be stale, and no sample is missing
  throttled,     // the kernel stopped a sampling event for firing too often
  probe_missed,  // a kprobe was hit while it could not run
  paused,
  offline,   // the CPU was offline, or online again but not yet recorded
  edge,      // at either end of a trace, where only some CPUs were recorded
  damaged,   // part of the file is unreadable
  cut,       // removed on purpose after recording
  no_room,   // the output was full, and the recorder had not stopped yet
  unnamed,   // the recorder had no memory for some names; no sample is missing
  detached,  // the kernel stopped reporting a task that gained privileges; other tasks are unaffected
  // The recorder turned these events off on purpose.
  long_waits,  // the scheduler's, to stay within its budget; it still recorded every long wait
  floor,       // the same, but it only sampled the tasks that wait
  thinned,     // those that the user named, to stay within its budget
  standby,     // those that it records only in bursts
  // In a recording of several files: the time between two of them, or the types that one of them lacks.
  unrecorded,
};

inline constexpr GapReason kLastGapReason = GapReason::unrecorded;

std::string_view to_string(GapReason reason);

// Whether the recorder was at a level of detail below `full`.
constexpr bool is_lower_level(GapReason reason) {
  return reason == GapReason::long_waits || reason == GapReason::floor;
}
// Whether even a recording that left nothing out has such gaps, so that they are not worth listing.
constexpr bool is_routine(GapReason reason) {
  return reason == GapReason::edge || reason == GapReason::standby;
}

struct TypeCount {
  TypeId type{};
  uint64_t count = 0;
  bool operator==(const TypeCount&) const = default;
};

// The lengths from which waits are recorded at the level of long waits.
struct WaitThresholds {
  Duration sleep{};  // for state S
  Duration wait{};   // for the other states, and for a wait for a CPU
  bool operator==(const WaitThresholds&) const = default;
};

// Events in [begin, end] may be missing. A long gap is written as several adjoining gaps.
struct Gap {
  // Far above any real loss, and low enough that no sum of them overflows.
  static constexpr uint64_t kMostLost = uint64_t{1} << 48;

  Time begin{};
  Time end{};
  Cpu cpu = Cpu::none;  // none: every CPU
  GapReason reason = GapReason::lost;
  uint64_t lost = 0;  // samples known to be missing; 0 if nobody counted
  // The types that may be missing, each with its share of `lost`. Empty: any type.
  std::vector<TypeCount> types;
  // How many other things are missing: records for `side_band`, names for `unnamed`, tasks for `detached`.
  uint64_t affected = 0;
  WaitThresholds thresholds;  // for `long_waits`

  // Whether events may be missing, so that an analysis must not pair events across this gap.
  bool costs_events() const;
  bool affects(TypeId type) const;
  // Whether the machine may have restarted in it, so that what is known of tasks and counters no longer
  // holds.
  bool is_between_files() const { return reason == GapReason::unrecorded && types.empty(); }
  bool operator==(const Gap&) const = default;
};

}  // namespace kreel
