// Times every sleep and every wait for a CPU in the kernel, and emits only the long ones.
//
// Both programs run with interrupts off, at every context switch or wakeup, so the common path only reads
// the clock and writes one array element.
#include <linux/bpf.h>
#include <linux/perf_event.h>
#include <stdbool.h>
// These need the types above.
#include <bpf/bpf_core_read.h>
#include <bpf/bpf_helpers.h>

#include "format/model/wait_flags.h"
#include "recorder/sources/long_waits_abi.h"

char LICENSE[] SEC("license") = "Dual MIT/GPL";

// The kernel's types, as far as they are used. libbpf finds the real offsets in the kernel's BTF. It ignores
// a suffix after three underscores, which allows several layouts of one type.
#define RELOCATED __attribute__((preserve_access_index))
struct rq {
  __u64 clock;
} RELOCATED;
struct cfs_rq {
  struct rq* rq;
} RELOCATED;
struct sched_entity {
  struct cfs_rq* cfs_rq;
} RELOCATED;
struct sched_info {
  unsigned long long last_queued;
} RELOCATED;
struct task_struct {
  struct sched_entity se;
  struct sched_info sched_info;
  unsigned int __state;
  unsigned int flags;
  int on_cpu;
  int pid;
  int tgid;
  unsigned long nvcsw;
  unsigned long nivcsw;
  __u64 start_time;
  struct mm_struct* mm;
} RELOCATED;
struct task_struct___before_5_14 {
  long state;
} RELOCATED;
struct pt_regs___x86 {
  unsigned long ip;
} RELOCATED;
struct pt_regs___arm64 {
  __u64 pc;
} RELOCATED;
enum bpf_func_id___since_5_15 { BPF_FUNC_task_pt_regs___since_5_15 };

enum { kInterruptible = 0x1, kUninterruptible = 0x2, kStoppedOrTraced = 0xc, kDead = 0x80, kNoLoad = 0x400 };
enum { kFrozen = 0x8000, kKernelThread = 0x00200000 };
enum { kSlots = 1 << 16, kSpareSlots = 1 << 13, kKernelFrames = 64 };

// What a task has been doing since `time`. `state` is a letter as in /proc, or one of these.
struct Slot {
  __u32 tid;
  __u16 state;
  __u16 switches;  // the low bits of the task's own count at that time
  __u64 time;
};
enum { kOnCpu = 0, kWoken = 'R', kPreempted = '+' };

struct Message {
  struct LongWaitRecord record;
  __u64 chain[1 + kKernelFrames + 2];
};

#define ARRAY(kind, name, element, count) \
  struct {                                \
    __uint(type, kind);                   \
    __uint(max_entries, count);           \
    __type(key, __u32);                   \
    __type(value, element);               \
  } name SEC(".maps")

// A task owns the slot for the low bits of its id until it exits. If that slot is taken, it gets a spare one.
ARRAY(BPF_MAP_TYPE_ARRAY, slots, struct Slot, kSlots);
ARRAY(BPF_MAP_TYPE_HASH, spare_slots, struct Slot, kSpareSlots);
ARRAY(BPF_MAP_TYPE_ARRAY, settings, struct LongWaitSettings, 1);
ARRAY(BPF_MAP_TYPE_PERCPU_ARRAY, counts, struct LongWaitCounts, 1);
ARRAY(BPF_MAP_TYPE_PERCPU_ARRAY, messages, struct Message, 1);
// The recorder's perf events, by CPU. libbpf sets the size.
ARRAY(BPF_MAP_TYPE_PERF_EVENT_ARRAY, wait_output, __u32, 0);
ARRAY(BPF_MAP_TYPE_PERF_EVENT_ARRAY, wakeup_output, __u32, 0);

// When a task last failed to get a slot.
__u64 last_untracked;

static __always_inline void* only_element(void* map) {
  const __u32 key = 0;
  return bpf_map_lookup_elem(map, &key);
}

static __always_inline __u32 kernel_state(struct task_struct* task) {
  if (bpf_core_field_exists(task->__state)) return task->__state;
  return ((struct task_struct___before_5_14*)task)->state;
}

// The field's size differs between kernels.
static __always_inline bool is_on_cpu(struct task_struct* task) {
  return BPF_CORE_READ_BITFIELD_PROBED(task, on_cpu) != 0;
}

static __always_inline struct Slot slot_for(struct task_struct* task, __u32 state, __u64 time) {
  return (struct Slot){task->pid, state, task->nvcsw + task->nivcsw, time};
}

// The kernel can skip a program. If the task has been switched unseen, its slot proves nothing.
static __always_inline bool is_stale(struct Slot was, struct task_struct* task) {
  return was.switches != slot_for(task, 0, 0).switches;
}

// How long the task has been on its present run queue, or 0 if the kernel does not keep that.
static __always_inline __u64 time_on_queue(struct task_struct* task) {
  if (!bpf_core_field_exists(task->sched_info) || !bpf_core_field_exists(task->se.cfs_rq)) return 0;
  const __u64 queued = task->sched_info.last_queued, clock = BPF_CORE_READ(task, se.cfs_rq, rq, clock);
  return queued != 0 && clock > queued ? clock - queued : 0;
}

static __always_inline __u32 letter_of(__u32 state) {
  if (state == 0) return kPreempted;
  if (state & kInterruptible) return 'S';
  if (state & (kStoppedOrTraced | kFrozen)) return 'T';
  return (state & (kUninterruptible | kNoLoad)) == kUninterruptible ? 'D' : 'I';
}

static __always_inline struct Slot* find_slot(__u32 tid, const struct LongWaitSettings* set) {
  const __u32 index = tid % kSlots;
  struct Slot* slot = bpf_map_lookup_elem(&slots, &index);
  if (slot && slot->tid == tid && slot->time >= set->attached) return slot;
  return bpf_map_lookup_elem(&spare_slots, &tid);
}

static __always_inline void add_slot(struct Slot wanted, const struct LongWaitSettings* set) {
  const __u32 index = wanted.tid % kSlots;
  struct Slot* slot = bpf_map_lookup_elem(&slots, &index);
  struct LongWaitCounts* count = only_element(&counts);
  if (slot && slot->time < set->attached) {
    *slot = wanted;
  } else if (bpf_map_update_elem(&spare_slots, &wanted.tid, &wanted, BPF_ANY) != 0 && count) {
    ++count->untracked;
    last_untracked = wanted.time;
  }
}

static __always_inline void note(struct Slot* slot, struct Slot wanted, const struct LongWaitSettings* set) {
  if (slot) {
    *slot = wanted;
  } else {
    add_slot(wanted, set);
  }
}

// A task without a slot has not been switched since the programs were attached, unless the tables were full.
static __always_inline bool knows_all_tasks(const struct LongWaitSettings* set) {
  return last_untracked < set->attached;
}

static __always_inline __u64 user_address(struct task_struct* task) {
  if (!bpf_core_enum_value_exists(enum bpf_func_id___since_5_15, BPF_FUNC_task_pt_regs___since_5_15))
    return 0;
  if (task->flags & kKernelThread) return 0;
  void* registers = (void*)bpf_task_pt_regs(task);
  if (bpf_core_field_exists(struct pt_regs___x86, ip)) return ((struct pt_regs___x86*)registers)->ip;
  if (bpf_core_field_exists(struct pt_regs___arm64, pc)) return ((struct pt_regs___arm64*)registers)->pc;
  return 0;
}

// The task is not the current one, so its memory cannot be read, and it gets only one user frame.
static __always_inline void emit(void* context, struct task_struct* task, struct Slot was, __u32 flags,
                                 __u64 now, const struct LongWaitSettings* set) {
  if (was.time >= set->quiet_from || was.state == 'I' || task->tgid == set->recorder_pid) return;
  if (is_stale(was, task)) return;
  if (was.state == 'S' && (task->flags & kKernelThread)) return;
  struct Message* message = only_element(&messages);
  struct LongWaitCounts* count = only_element(&counts);
  if (!message || !count) return;
  ++*(was.state == 'S' ? &count->sleeps : &count->waits);

  const bool is_runnable = was.state == kWoken || was.state == kPreempted;
  message->record = (struct LongWaitRecord){.tid = was.tid,
                                            .pid = task->tgid,
                                            .state = is_runnable ? 'R' : was.state,
                                            .flags = flags | (was.state == kPreempted ? kWaitPreempted : 0),
                                            .duration = now - was.time};
  // The kernel adds the stack of the current task to this record, and that is the waker.
  if (!is_runnable)
    bpf_perf_event_output(context, &wakeup_output, BPF_F_CURRENT_CPU, &message->record.common, 8);

  message->chain[0] = PERF_CONTEXT_KERNEL;
  const long bytes = bpf_get_task_stack(task, &message->chain[1], kKernelFrames * sizeof(__u64), 0);
  __u64 words = 1 + (__u64)(bytes > 0 ? bytes : 0) / sizeof(__u64);
  const __u64 address = user_address(task);
  barrier_var(words);
  if (words > 1 + kKernelFrames) return;
  if (address) {
    message->chain[words++] = PERF_CONTEXT_USER;
    message->chain[words++] = address;
  }
  message->record.chain_words = words;
  bpf_perf_event_output(context, &wait_output, BPF_F_CURRENT_CPU, &message->record.common,
                        sizeof message->record - sizeof message->record.not_sent + words * sizeof(__u64));
}

// The clock is not quite in step across CPUs, so a slot's time can lie just after `now`.
static __always_inline bool is_long(struct Slot was, __u64 now, const struct LongWaitSettings* set) {
  return now >= was.time + (was.state == 'S' ? set->shortest_sleep : set->shortest_wait);
}

SEC("tp_btf/sched_waking")
int kreel_waking(__u64* context) {
  struct task_struct* task = (void*)context[0];
  const struct LongWaitSettings* set = only_element(&settings);
  const __u32 tid = task->pid;
  if (!set || set->attached == 0 || tid == 0) return 0;
  struct Slot* slot = find_slot(tid, set);
  // A task can be woken on its way to sleep, while it is still on its CPU or waits for one.
  if (slot ? slot->state == kOnCpu || slot->state == kPreempted : is_on_cpu(task)) return 0;

  const __u64 now = bpf_ktime_get_ns();
  const struct Slot was = slot ? *slot : slot_for(task, letter_of(kernel_state(task)), set->attached);
  if (is_long(was, now, set) && (slot || knows_all_tasks(set)))
    emit(context, task, was, kWaitEndSeen | (slot ? kWaitStartSeen : 0), now, set);
  note(slot, slot_for(task, kWoken, now), set);
  return 0;
}

static __always_inline void switch_out(struct task_struct* task, bool is_preempted, __u64 now,
                                       const struct LongWaitSettings* set) {
  const __u32 tid = task->pid, state = is_preempted ? 0 : kernel_state(task);
  struct Slot* slot = find_slot(tid, set);
  if (state != kDead) {
    note(slot, slot_for(task, letter_of(state), now), set);
  } else if (slot) {
    slot->time = 0;
    bpf_map_delete_elem(&spare_slots, &tid);
  }
}

static __always_inline void switch_in(void* context, struct task_struct* task, __u64 now,
                                      const struct LongWaitSettings* set) {
  struct Slot* slot = find_slot(task->pid, set);
  struct Slot was = slot ? *slot : slot_for(task, kWoken, set->attached);
  const bool is_new = !slot && task->nvcsw + task->nivcsw == 0 && task->start_time > set->attached;
  if (is_new) was.time = task->start_time;
  const bool is_start_seen = is_new || (slot && (was.state == kWoken || was.state == kPreempted));
  if (was.state != kPreempted && was.state != kOnCpu) was.state = kWoken;
  // No wakeup was seen: it came before the task had left its CPU or before the programs were attached, or it
  // was missed. Only the kernel's own account tells a wait from a sleep then.
  if (!is_start_seen && is_long(was, now, set) && now - time_on_queue(task) > was.time)
    was.time = now - time_on_queue(task);
  if (was.state != kOnCpu && is_long(was, now, set) && (!is_new || knows_all_tasks(set)))
    emit(context, task, was, kWaitEndSeen | (is_start_seen ? kWaitStartSeen : 0), now, set);
  note(slot, slot_for(task, kOnCpu, now), set);
}

SEC("tp_btf/sched_switch")
int kreel_switch(__u64* context) {
  struct task_struct *previous = (void*)context[1], *next = (void*)context[2];
  const struct LongWaitSettings* set = only_element(&settings);
  struct LongWaitCounts* count = only_element(&counts);
  if (!set || set->attached == 0 || !count) return 0;
  ++count->switches;
  const __u64 now = bpf_ktime_get_ns();
  if (previous->pid != 0) switch_out(previous, (bool)context[0], now, set);
  if (next->pid != 0) switch_in(context, next, now, set);
  return 0;
}

#include "recorder/sources/allocations/libbpf/allocations.bpf.h"
#include "recorder/sources/waits/libbpf/lock_owners.bpf.h"
