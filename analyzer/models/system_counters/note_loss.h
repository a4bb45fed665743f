#pragma once

#include "format/model/gap.h"

namespace kreel::analyzer {

// Notes do not pass through the kernel's rings, so only what happens to the file can lose some.
inline bool may_lose_notes(const Gap& gap) {
  const bool in_file = gap.reason == GapReason::damaged || gap.reason == GapReason::cut;
  return in_file && gap.cpu == Cpu::none && gap.types.empty();
}

}  // namespace kreel::analyzer
