// SPDX-License-Identifier: MIT
/*
 * QEMU can crash the guest while the kernel patches code that another CPU runs. The kernel patches a
 * tracepoint for its first two probes and for no later one. So with two probes of ours that do nothing, a
 * recorder can turn the tracepoint on and off safely.
 */
#include <linux/perf_event.h>
#include <linux/string.h>
#include <linux/tracepoint.h>

#include "plant.h"

static bool is_steady;

static void do_nothing(void* data) {}

static void change_probes(struct tracepoint* tracepoint, void* unused) {
  static const char* const prefixes[] = {"sched_switch",  "sched_wak",    "hrtimer_expire_entry",
                                         "contention_",   "block_",       "tcp_retransmit_skb",
                                         "kmalloc",       "kfree",        "kmem_cache_",
                                         "mm_page_alloc", "mm_page_free", "percpu_"};
  static char probes[2];
  size_t i, k;

  for (i = 0; i < ARRAY_SIZE(prefixes); i++) {
    for (k = 0; k < ARRAY_SIZE(probes) && strstarts(tracepoint->name, prefixes[i]); k++)
      (is_steady ? tracepoint_probe_register : tracepoint_probe_unregister)(tracepoint, do_nothing,
                                                                            &probes[k]);
  }
}

/* The same holds for the first event that counts page faults, and the first that needs a hook in each context
 * switch. */
static void change_fault_counter(void) {
  static struct perf_event_attr attr = {.type = PERF_TYPE_SOFTWARE,
                                        .size = sizeof(attr),
                                        .config = PERF_COUNT_SW_PAGE_FAULTS,
                                        .disabled = 1,
                                        .context_switch = 1};
  static struct perf_event* counter;

  if (!IS_ERR_OR_NULL(counter)) perf_event_release_kernel(counter);
  counter = is_steady ? perf_event_create_kernel_counter(&attr, 0, NULL, NULL, NULL) : NULL;
}

void set_tracepoints_steady(bool steady) {
  if (steady == is_steady) return;
  is_steady = steady;
  for_each_kernel_tracepoint(change_probes, NULL);
  change_fault_counter();
  tracepoint_synchronize_unregister();
}
