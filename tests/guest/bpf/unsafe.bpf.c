#include "known_call.h"

MAP(counts, HASH, 1, __u32, __u32);

ON_LSEEK int unchecked(struct lseek_event* event) {
  const __u32 key = 0;
  return *(__u32*)bpf_map_lookup_elem(&counts, &key);
}
