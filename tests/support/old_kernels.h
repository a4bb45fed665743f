// The event formats of kernels that are too old for the test guest.
#pragma once

#include "support/event_formats.h"

namespace kreel::test {

struct OldKernel {
  std::string name;
  uint32_t long_size = 8;
  // Its numbers in sched_switch's prev_state. `idle` is 0 where there is no such state.
  uint64_t preempted = 0, dead = 0, idle = 0;
  std::vector<EventFormat> formats;

  // Such as "kmem:kfree".
  const EventType& type(std::string_view event) const;
};

// Linux 3.4 on 32-bit Arm, and 4.4 and 5.10 on arm64, with formats that are written here in the manner of
// each. Where the public sample files are present, the three follow again with their real formats.
std::vector<OldKernel> old_kernels();

}  // namespace kreel::test
