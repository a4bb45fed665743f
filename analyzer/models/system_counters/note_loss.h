#pragma once

#include "format/model/gap.h"

namespace kreel::analyzer {

// Notes do not pass through the ring buffers, so only damage or a cut can lose them.
inline bool may_lose_notes(const Gap& gap) {
  const bool in_file = gap.reason == GapReason::damaged || gap.reason == GapReason::cut;
  return in_file && gap.cpu == Cpu::none && gap.types.empty();
}

}  // namespace kreel::analyzer
