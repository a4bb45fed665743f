// Passes every second hit. Were it run twice for a hit, it would pass none.
#include "known_call.h"

__u64 hits;

SEC("tracepoint") int on_tracepoint(struct lseek_event* event) { return event->fd == KNOWN_FD && hits++ % 2; }

SEC("kprobe") int on_probe(void* registers) { return hits++ % 2; }
