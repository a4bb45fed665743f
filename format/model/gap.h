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
  offline,  // the CPU was offline, or back and not yet observed
  edge,     // at either end of a trace, where some CPUs are observed and others are not
  damaged,  // part of the file is unreadable
  cut,      // removed on purpose after recording
};

std::string_view to_string(GapReason reason);

struct TypeCount {
  TypeId type{};
  uint64_t count = 0;
  bool operator==(const TypeCount&) const = default;
};

// Events in [begin, end] may be missing. A gap that lasts is written in adjoining pieces.
struct Gap {
  Time begin{};
  Time end{};
  Cpu cpu = Cpu::none;  // none: every CPU
  GapReason reason = GapReason::lost;
  uint64_t lost = 0;  // samples known to be missing; 0 if nobody counted
  // The types that may be missing, each with its share of `lost`. Empty: any type.
  std::vector<TypeCount> types;

  bool affects(TypeId type) const;
  bool operator==(const Gap&) const = default;
};

}  // namespace kreel
