// SPDX-License-Identifier: MIT
/* Healthy uses of memory that a naive pairing of allocations and frees takes for leaks. */
#include <linux/gfp.h>
#include <linux/percpu.h>
#include <linux/rcupdate.h>
#include <linux/sched/signal.h>
#include <linux/smp.h>
#include <linux/workqueue.h>

#include "plant.h"

/* Older kernels spell the form without an rcu_head as kvfree_rcu with one argument. */
#ifndef kfree_rcu_mightsleep
#define kfree_rcu_mightsleep(object) kvfree_rcu(object)
#endif

/* The head is not first, so its address is not the object's. */
struct rcu_object {
  u64 payload[3];
  struct rcu_head head;
};

static int report_objects(struct request* request) {
  report_task(request, current);
  report(request, "objects=%u\n", request->count);
  return 0;
}

/* How many objects the batch that starts with object `done` has. */
static unsigned int batch_at(const struct request* request, unsigned int done) {
  return min(request->batch, request->count - done);
}

static PLANTED int plant_decoy_balanced(struct request* request) {
  unsigned int i;

  for (i = 0; i < request->count; i++) {
    kfree(kmalloc(request->size, GFP_KERNEL));
    kmem_cache_free(decoy_cache, kmem_cache_alloc(decoy_cache, GFP_KERNEL | __GFP_NOFAIL));
    free_percpu(__alloc_percpu(64, 8));
    free_page(__get_free_page(GFP_KERNEL));
  }
  return report_objects(request);
}

static PLANTED int plant_decoy_other_api(struct request* request) {
  unsigned int i;

  for (i = 0; i < request->count; i++) kfree(kmem_cache_alloc(decoy_cache, GFP_KERNEL));
  return report_objects(request);
}

static PLANTED void free_in_interrupt(void* object) { kfree(object); }

static PLANTED long free_in_worker(void* object) {
  kfree(object);
  return 0;
}

/* Pins the caller, who must call migrate_enable, and returns another CPU. */
static unsigned int pin_and_find_other_cpu(void) {
  migrate_disable();
  return cpumask_any_but(cpu_online_mask, smp_processor_id());
}

static PLANTED int plant_decoy_other_cpu(struct request* request) {
  unsigned int other = pin_and_find_other_cpu(), i;

  for (i = 0; i < request->count && other < nr_cpu_ids; i++)
    work_on_cpu(other, free_in_worker, kmalloc(request->size, GFP_KERNEL));
  migrate_enable();
  return other < nr_cpu_ids ? report_objects(request) : refuse(request, "needs two CPUs");
}

static PLANTED int plant_decoy_interrupt(struct request* request) {
  unsigned int other = pin_and_find_other_cpu(), i;

  for (i = 0; i < request->count && other < nr_cpu_ids; i++)
    smp_call_function_single(other, free_in_interrupt, kmalloc(request->size, GFP_KERNEL), true);
  migrate_enable();
  return other < nr_cpu_ids ? report_objects(request) : refuse(request, "needs two CPUs");
}

static PLANTED int plant_decoy_kfree_rcu(struct request* request) {
  size_t size = max_t(size_t, request->size, sizeof(struct rcu_object));
  unsigned int i;

  for (i = 0; i < request->count; i++) {
    struct rcu_object* object = kmalloc(size, GFP_KERNEL);

    if (!object) return -ENOMEM;
    kfree_rcu(object, head);
  }
  return report_objects(request);
}

static PLANTED int plant_decoy_kfree_rcu_headless(struct request* request) {
  unsigned int i;

  for (i = 0; i < request->count; i++) {
    void* object = kmalloc(request->size, GFP_KERNEL);

    if (!object) return -ENOMEM;
    kfree_rcu_mightsleep(object);
  }
  return report_objects(request);
}

static PLANTED int plant_decoy_kfree_bulk(struct request* request) {
  unsigned int done, i;

  for (done = 0; done < request->count; done += i) {
    for (i = 0; i < batch_at(request, done); i++) {
      request->objects[i] = kmalloc(request->size, GFP_KERNEL);
      if (!request->objects[i]) return -ENOMEM;
    }
    kfree_bulk(i, request->objects);
  }
  return report_objects(request);
}

static PLANTED int plant_decoy_cache_free_bulk(struct request* request) {
  unsigned int done, i;

  for (done = 0; done < request->count; done += i) {
    for (i = 0; i < batch_at(request, done); i++)
      request->objects[i] = kmem_cache_alloc(decoy_cache, GFP_KERNEL | __GFP_NOFAIL);
    kmem_cache_free_bulk(decoy_cache, i, request->objects);
  }
  return report_objects(request);
}

static PLANTED int plant_decoy_krealloc(struct request* request) {
  /* Allocates, grows in place, moves, then shrinks in place. */
  static const size_t sizes[] = {100, 120, 1000, 50};
  unsigned int i, step;

  for (i = 0; i < request->count; i++) {
    void* object = NULL;

    for (step = 0; step < ARRAY_SIZE(sizes); step++)
      object = krealloc(object, sizes[step], GFP_KERNEL) ?: object;
    kfree(object);
  }
  return report_objects(request);
}

static PLANTED int plant_decoy_failed(struct request* request) {
  size_t too_much = 2 * KMALLOC_MAX_SIZE;
  unsigned int i;

  /* A constant size would be refused at compile time. */
  OPTIMIZER_HIDE_VAR(too_much);
  for (i = 0; i < request->count; i++)
    if (kmalloc(too_much, GFP_KERNEL | __GFP_NOWARN)) return refuse(request, "the allocation did not fail");
  kfree(NULL);
  return report_objects(request);
}

static PLANTED int plant_decoy_zero_size(struct request* request) {
  size_t nothing = 0;
  unsigned int i;

  OPTIMIZER_HIDE_VAR(nothing);
  for (i = 0; i < request->count; i++) {
    void* object = kmalloc(nothing, GFP_KERNEL);

    /* The compiler takes the result to be aligned, which on arm64 ZERO_SIZE_PTR is not. */
    OPTIMIZER_HIDE_VAR(object);
    if (object != ZERO_SIZE_PTR) return refuse(request, "the allocation was not empty");
  }
  kfree(ZERO_SIZE_PTR);
  return report_objects(request);
}

/* Balanced, and as fast as the kernel goes, to overflow a recorder's rings. */
static PLANTED int plant_storm(struct request* request) {
  u64 start_ns = ktime_get_ns();
  unsigned int i;

  for (i = 0; i < request->count; i++) {
    kfree(kmalloc(request->size, GFP_KERNEL));
    cond_resched();
    if (fatal_signal_pending(current)) return -EINTR;
  }
  report_span(request, start_ns, ktime_get_ns());
  return report_objects(request);
}

const struct command decoy_commands[] = {COMMAND(decoy_balanced),
                                         COMMAND(decoy_other_api),
                                         COMMAND(decoy_other_cpu),
                                         COMMAND(decoy_interrupt),
                                         COMMAND(decoy_kfree_rcu),
                                         COMMAND(decoy_kfree_rcu_headless),
                                         COMMAND(decoy_kfree_bulk),
                                         COMMAND(decoy_cache_free_bulk),
                                         COMMAND(decoy_krealloc),
                                         COMMAND(decoy_failed),
                                         COMMAND(decoy_zero_size),
                                         COMMAND(storm),
                                         {}};
