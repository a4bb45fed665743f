// The bits of the field `common_flags`, which every tracepoint and probe has.
#pragma once

#include <cstdint>

namespace kreel::common_flags {

inline constexpr uint32_t kNeedResched = 0x04, kHardIrq = 0x08, kSoftIrq = 0x10, kNmi = 0x40;
// Since Linux 5.17: softirqs are turned off.
inline constexpr uint32_t kSoftIrqsOff = 0x80;
// An event with one of these flags belongs to an interrupt, not to the interrupted thread.
inline constexpr uint32_t kInterrupt = kHardIrq | kSoftIrq | kNmi;

}  // namespace kreel::common_flags
