// SPDX-License-Identifier: MIT
/*
 * QEMU can crash the guest while the kernel patches code that another CPU runs. The kernel patches a
 * tracepoint for its first two probes and for no later one. So with two probes of ours that do nothing, a
 * recorder can turn the tracepoint on and off safely.
 */
#include <linux/string.h>
#include <linux/tracepoint.h>

#include "plant.h"

static bool is_steady;

static void do_nothing(void* data) {}

static void change_probes(struct tracepoint* tracepoint, void* unused) {
  static const char* const prefixes[] = {"sched_switch", "sched_wak", "hrtimer_expire_entry", "contention_",
                                         "block_",       "kfree_skb", "tcp_retransmit_skb"};
  static char probes[2];
  size_t i, k;

  for (i = 0; i < ARRAY_SIZE(prefixes); i++) {
    for (k = 0; k < ARRAY_SIZE(probes) && strstarts(tracepoint->name, prefixes[i]); k++)
      (is_steady ? tracepoint_probe_register : tracepoint_probe_unregister)(tracepoint, do_nothing,
                                                                            &probes[k]);
  }
}

void set_tracepoints_steady(bool steady) {
  if (steady == is_steady) return;
  is_steady = steady;
  for_each_kernel_tracepoint(change_probes, NULL);
  tracepoint_synchronize_unregister();
}
