// The bits of the field `common_flags`, which every tracepoint and probe has.
#pragma once

#include <cstdint>

namespace kreel::common_flags {

inline constexpr uint32_t kNeedResched = 0x04, kHardIrq = 0x08, kSoftIrq = 0x10, kNmi = 0x40;
// What happens in one of these is not the work of the thread that it interrupted.
inline constexpr uint32_t kInterrupt = kHardIrq | kSoftIrq | kNmi;

}  // namespace kreel::common_flags
