// What the BPF programs for long waits share with the recorder. This file is both C and C++.
#pragma once

#include <linux/types.h>

// The recorder writes this while the programs run. Times are nanoseconds of CLOCK_MONOTONIC.
struct LongWaitSettings {
  __u64 attached;        // what was noted about a task before this time is out of date; 0 stops the programs
  __u64 shortest_sleep;  // the threshold for state S
  __u64 shortest_wait;   // the threshold for the other states, and for a wait for a CPU
  __u64 quiet_from;      // a wait that began at or after this time is in the trace anyway
  __s32 recorder_pid;
  __u32 unused;
};

// Totals for one CPU.
struct LongWaitCounts {
  __u64 switches;
  __u64 sleeps;     // records of state S
  __u64 waits;      // records of other states
  __u64 untracked;  // switches of tasks that did not fit in the tables
  __u64 contentions;
};

// The bits of an answer about the owner of a lock.
enum LockAnswer {
  kOwnerTidMask = (1 << 24) - 1,
  kOwnsMutex = 1 << 24,
  kOwnsRwsem = 1 << 25,
  kOwnsMmapLock = 1 << 26,
  kOwnsShared = 1 << 27,
};

// The kernel puts a record 4 bytes past an 8-byte boundary. So a record starts at `common`, and its 64-bit
// members are aligned both here and in the ring buffer. Like a tracepoint's, it has the thread id at byte 4.
struct LongWaitRecord {
  __u32 not_sent;
  __u32 common;
  __u32 tid;
  __u32 pid;
  __u32 state;  // a letter, as in /proc
  __u32 flags;
  __u64 duration;
  __u64 chain_words;  // a call chain in perf's format follows
};
