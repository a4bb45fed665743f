// Counts the known calls into each kind of map, with each kind of type.
#include "known_call.h"

enum parity { EVEN, ODD };

struct caller {
  char comm[16];
  enum parity parity;
};

struct mixture {
  int negative;
  unsigned low : 3;
  int signed_bits : 6;
  enum parity bit : 1;
  enum parity nameless;
  __be16 port;
  __u8 mac[3];
  struct {
    short x;
  } points[2];
  union {
    __u16 whole;
    __u8 half;
  };
  __u32 numbers[3];
  void* pointer;
  double real;
};

struct slots {
  __u32 slots[10];
};

MAP(by_caller, HASH, 16, struct caller, __u64);
MAP(by_rest, ARRAY, 4, __u32, __u64);
MAP(cpu_array, PERCPU_ARRAY, 1, __u32, __u32);
MAP(cpu_hash, PERCPU_HASH, 4, __u32, __u32);
MAP(lru, LRU_HASH, 1024, __u32, __u32);
MAP(cpu_lru, LRU_PERCPU_HASH, 1024, __u32, __u32);
MAP(serial_linear, HASH, 1, __u32, struct slots);

struct {
  __uint(type, BPF_MAP_TYPE_HASH);
  __uint(max_entries, 1);
  __uint(key_size, 4);
  __uint(value_size, 4);
  __uint(pinning, LIBBPF_PIN_BY_NAME);
} untyped SEC(".maps");

struct {
  __uint(type, BPF_MAP_TYPE_RINGBUF);
  __uint(max_entries, 4096);
} stream SEC(".maps");

__u64 calls;
__u64 plants;
const volatile int constant = -7;
char secret[12] = "MARKsecret";
struct mixture mixture = {-5,           6,           -20,      ODD,       9, bpf_htons(443),
                          {1, 2, 0xff}, {{-1}, {2}}, {0x1234}, {7, 8, 9}, 0, 1.5};

static const struct slots zeros;

static __always_inline void* entry(void* map, const void* key) {
  bpf_map_update_elem(map, key, &zeros, BPF_NOEXIST);
  return bpf_map_lookup_elem(map, key);
}

static __always_inline void count(void* map, __u32 key) {
  __u32* value = entry(map, &key);
  if (value) ++*value;
}

ON_LSEEK int count_kinds(struct lseek_event* event) {
  if (event->fd != KNOWN_FD) return 1;
  struct caller caller = {.parity = event->serial % 2};
  bpf_get_current_comm(caller.comm, sizeof caller.comm);
  __u64* total = entry(&by_caller, &caller);
  if (total) ++*total;

  count(&by_rest, event->serial % 3);
  count(&cpu_array, 0);
  count(&cpu_hash, 5);
  count(&lru, 6);
  count(&cpu_lru, 7);
  count(&untyped, 0x0a0b0c0d);

  const __u32 one = 1;
  // Left to itself, the compiler tests the serial, which tells the verifier nothing about the slot.
  __u64 slot = event->serial / 100;
  barrier_var(slot);
  struct slots* slots = entry(&serial_linear, &one);
  if (slots && slot < 10) ++slots->slots[slot];
  mixture.pointer = (void*)0xffff800012345678;
  ++calls;
  return 1;
}

SEC("kprobe/plant_leak_kmalloc") int count_plants(void* registers) {
  ++plants;
  return 0;
}
