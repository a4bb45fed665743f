// The bits of a wait's field `flags`. The recorder's BPF programs include this, so it is both C and C++.
#pragma once

// NOLINTNEXTLINE(performance-enum-size): C cannot give an enum a type
enum WaitFlags {
  kWaitStartSeen = 1,  // otherwise the wait began earlier than the record says
  kWaitEndSeen = 2,    // otherwise it went on for longer
  kWaitPreempted = 4,  // the task waited for a CPU because it had lost one, and not because it was woken
};
