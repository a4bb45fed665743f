// An entry that does not compress for each known call. It returns 0, as most programs do.
#include "known_call.h"

MAP(serials, HASH, 65536, __u64, __u64);
__u64 calls;

ON_LSEEK int fill_large(struct lseek_event* event) {
  if (event->fd != KNOWN_FD) return 0;
  const __u64 serial = event->serial, noise = bpf_get_prandom_u32();
  bpf_map_update_elem(&serials, &serial, &noise, BPF_ANY);
  ++calls;
  return 0;
}
