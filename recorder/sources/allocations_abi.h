// What the BPF programs that follow allocations share with the recorder. This file is both C and C++.
#pragma once

#include <linux/types.h>

enum AllocationLimits { kFollowedObjects = 1 << 17, kChosenCaches = 4, kCacheNameWords = 3 };

// The first bytes of a slab cache's name, padded with zeros.
struct CacheName {
  __u64 words[kCacheNameWords];
};

// The recorder writes this while the programs run.
struct AllocationSettings {
  __u32 run;        // from 1 to 255: objects of earlier runs are forgotten. 0 stops the programs
  __u32 one_in;     // the least number of allocations that a sample stands for
  __u64 least_gap;  // between samples of one call site on one CPU, on average, in nanoseconds
  __u32 least_kmalloc, most_kmalloc;
  __s32 recorder_pid;
  __u32 page_bytes;
  __u32 cpus;
  __u32 chosen_caches;  // 0 for all
  struct CacheName caches[kChosenCaches];
};

// Totals for one CPU.
struct AllocationCounts {
  __u64 calls;      // runs of the programs
  __u64 untracked;  // samples that did not fit in the table
};

// As a LongWaitRecord, each of these is sent from `common` on.
struct AllocRecord {
  __u32 not_sent, common, tid;
  __u32 count;
  __u64 address, call_site;
  __u32 bytes, requested;
  struct CacheName name;
};
struct FreeRecord {
  __u32 not_sent, common, tid;
  __u32 is_inferred;
  __u64 address;
};
