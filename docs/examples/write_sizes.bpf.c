// A histogram of the sizes that one program passes to write(2).
//
//   clang -target bpf -O2 -g -I/usr/include/$(gcc -dumpmachine) -DCOMM='"nginx"' -c write_sizes.bpf.c
//   sudo kreel-record --bpf write_sizes.bpf.o -d 10s
//   kreel maps trace.kreel
#include <linux/bpf.h>
// The helpers need the kernel's types.
#include <bpf/bpf_helpers.h>

#ifndef COMM
#define COMM "dd"
#endif

// `kreel maps` draws a map whose name ends in _log2 as a histogram.
struct {
  __uint(type, BPF_MAP_TYPE_PERCPU_ARRAY);
  __uint(max_entries, 64);
  __type(key, __u32);
  __type(value, __u64);
} size_log2 SEC(".maps");

__u64 writes;
__u64 bytes;

// As in /sys/kernel/tracing/events/syscalls/sys_enter_write/format.
struct write_event {
  __u64 common, number, fd, buffer, count;
};

static __always_inline int is_wanted_task(void) {
  char comm[16];
  bpf_get_current_comm(comm, sizeof comm);
  for (unsigned i = 0; i < sizeof COMM; ++i) {
    if (comm[i] != COMM[i]) return 0;
  }
  return 1;
}

static __always_inline __u32 log2_of(__u64 value) {
  __u32 slot = 0;
  for (int shift = 32; shift > 0; shift /= 2) {
    if (value >> (slot + shift)) slot += shift;
  }
  return slot;
}

// Returning 0 would hide the event from perf and from kreel.
SEC("tracepoint/syscalls/sys_enter_write")
int count_write(struct write_event* event) {
  if (!is_wanted_task()) return 1;
  const __u32 slot = log2_of(event->count);
  __u64* count = bpf_map_lookup_elem(&size_log2, &slot);
  if (count) ++*count;
  __sync_fetch_and_add(&writes, 1);
  __sync_fetch_and_add(&bytes, event->count);
  return 1;
}

char LICENSE[] SEC("license") = "Dual MIT/GPL";
