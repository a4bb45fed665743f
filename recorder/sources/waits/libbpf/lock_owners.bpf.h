// Finds the owner of the mutex or rwsem that a task waits for. long_waits.bpf.c includes this.
//
// The kernel does not record which lock a task waits for, so two programs note when such a wait begins
// and ends. They run only on the slow path of a lock. The recorder runs the third itself, when it wants an
// answer.
#pragma once

typedef struct {
  long counter;
} atomic_long_t;
struct mutex {
  atomic_long_t owner;
} RELOCATED;
struct rw_semaphore {
  atomic_long_t owner;
} RELOCATED;
struct mm_struct {
  struct rw_semaphore mmap_lock;
} RELOCATED;

// The flags of the tracepoint, and those in the low bits of a lock's owner.
enum { kSpins = 1, kReads = 2, kWrites = 4, kMutex = 32 };
enum { kOwnedByReader = 1, kOwnerFlags = 7 };
enum { kAwaitedSlots = 1 << 13 };

struct AwaitedLock {
  __u32 tid;
  __u32 kind;
  void* lock;
};
ARRAY(BPF_MAP_TYPE_ARRAY, awaited_locks, struct AwaitedLock, kAwaitedSlots);

SEC("tp_btf/contention_begin")
int kreel_contention(__u64* context) {
  void* lock = (void*)context[0];
  const __u32 flags = context[1];
  struct LongWaitCounts* count = only_element(&counts);
  if (count) ++count->contentions;
  if (flags & kSpins) return 0;
  const __u32 tid = bpf_get_current_pid_tgid(), index = tid % kAwaitedSlots;
  struct AwaitedLock* awaited = bpf_map_lookup_elem(&awaited_locks, &index);
  if (!awaited) return 0;
  const char* memory = (void*)BPF_CORE_READ((struct task_struct*)bpf_get_current_task(), mm);
  const bool is_mmap_lock = bpf_core_field_exists(struct mm_struct, mmap_lock) &&
                            lock == memory + bpf_core_field_offset(struct mm_struct, mmap_lock);
  const bool is_rwsem = flags == kReads || flags == kWrites;
  const __u32 kind = flags == kMutex ? kOwnsMutex : is_mmap_lock ? kOwnsMmapLock : is_rwsem ? kOwnsRwsem : 0;
  *awaited = (struct AwaitedLock){tid, kind, lock};
  return 0;
}

SEC("tp_btf/contention_end")
int kreel_acquired(__u64* context) {
  const __u32 index = (__u32)bpf_get_current_pid_tgid() % kAwaitedSlots;
  struct AwaitedLock* awaited = bpf_map_lookup_elem(&awaited_locks, &index);
  if (awaited && awaited->lock == (void*)context[0]) awaited->kind = 0;
  return 0;
}

// Takes a waiter's id, and returns a LockAnswer. A real-time kernel's locks have no field `owner`.
SEC("raw_tp")
int kreel_owner(__u64* context) {
  const __u32 tid = context[0], index = tid % kAwaitedSlots;
  const struct AwaitedLock* awaited = bpf_map_lookup_elem(&awaited_locks, &index);
  if (!awaited || awaited->tid != tid || awaited->kind == 0) return 0;
  const __u32 kind = awaited->kind;
  const char* field = awaited->lock;
  if (kind == kOwnsMutex) {
    if (!bpf_core_field_exists(struct mutex, owner)) return 0;
    field += bpf_core_field_offset(struct mutex, owner);
  } else {
    if (!bpf_core_field_exists(struct rw_semaphore, owner)) return 0;
    field += bpf_core_field_offset(struct rw_semaphore, owner);
  }
  unsigned long owner = 0;
  bpf_probe_read_kernel(&owner, sizeof owner, field);
  const struct task_struct* task = (void*)(owner & ~(unsigned long)kOwnerFlags);
  const __u32 sharing = kind != kOwnsMutex && (owner & kOwnedByReader) ? kOwnsShared : 0;
  return (BPF_CORE_READ(task, pid) & kOwnerTidMask) | kind | sharing;
}
