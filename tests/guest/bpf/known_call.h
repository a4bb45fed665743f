// The calls of the workload known_calls, as syscalls:sys_enter_lseek shows them.
#pragma once

#include <linux/bpf.h>
// The helpers need the kernel's types.
#include <bpf/bpf_endian.h>
#include <bpf/bpf_helpers.h>

#define KNOWN_FD 777777
#define ON_LSEEK SEC("tracepoint/syscalls/sys_enter_lseek")

struct lseek_event {
  __u64 common, number, fd, serial;
};

#define MAP(name, kind, entries, key_type, value_type) \
  struct {                                             \
    __uint(type, BPF_MAP_TYPE_##kind);                 \
    __uint(max_entries, entries);                      \
    __type(key, key_type);                             \
    __type(value, value_type);                         \
  } name SEC(".maps")

char LICENSE[] SEC("license") = "Dual MIT/GPL";
