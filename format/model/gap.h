#pragma once

#include <string_view>
#include <vector>

#include "format/base/ids.h"
#include "format/base/time.h"

namespace kreel {

enum class GapReason : uint8_t {
  lost,          // a ring was full, or the recorder had no room
  side_band,     // records of tasks and mappings were lost: names may be stale, and no sample is missing
  throttled,     // the kernel stopped a sampling event for firing too often
  probe_missed,  // a kprobe was hit while it could not run
  paused,
  offline,   // the CPU was offline, or back and not yet observed
  edge,      // at either end of a trace, where some CPUs are observed and others are not
  damaged,   // part of the file is unreadable
  cut,       // removed on purpose after recording
  no_room,   // the output was full, and the recorder had yet to stop
  unnamed,   // the recorder had no memory for some names, and no sample is missing
  detached,  // the kernel took the events off a task that gained privileges; other tasks miss nothing
};

inline constexpr GapReason kLastGapReason = GapReason::detached;

std::string_view to_string(GapReason reason);

struct TypeCount {
  TypeId type{};
  uint64_t count = 0;
  bool operator==(const TypeCount&) const = default;
};

// Events in [begin, end] may be missing. A gap that lasts is written in adjoining pieces.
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
  // What is missing besides samples: the records of `side_band`, the names of `unnamed`, the tasks of
  // `detached`.
  uint64_t affected = 0;

  // Whether it can part two events that belong together.
  bool costs_events() const;
  bool affects(TypeId type) const;
  bool operator==(const Gap&) const = default;
};

}  // namespace kreel
