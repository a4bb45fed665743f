// SPDX-License-Identifier: MIT
/* Memory that stays allocated until `reset`. Each command calls the allocator itself. */
#include <linux/dcache.h>
#include <linux/file.h>
#include <linux/fs.h>
#include <linux/hrtimer.h>
#include <linux/mm.h>
#include <linux/percpu.h>
#include <linux/sched/signal.h>
#include <linux/version.h>
#include <linux/vmalloc.h>

#include "plant.h"

#if LINUX_VERSION_CODE < KERNEL_VERSION(6, 1, 0)
/* The sizes of kmalloc's caches are the powers of two, 96 and 192. */
static size_t kmalloc_size_roundup(size_t size) {
  if (size > 64 && size <= 96) return 96;
  if (size > 128 && size <= 192) return 192;
  return max_t(size_t, KMALLOC_MIN_SIZE, roundup_pow_of_two(size));
}
#endif

/* Sleeps until object `index` is due. Counting from the start keeps the rate when we run late. */
static int pace(const struct request* request, u64 start_ns, unsigned int index) {
  ktime_t due = start_ns + (u64)index * request->every_us * NSEC_PER_USEC;

  if (request->every_us && ktime_before(ktime_get(), due)) {
    set_current_state(TASK_INTERRUPTIBLE);
    schedule_hrtimeout(&due, HRTIMER_MODE_ABS);
  }
  cond_resched();
  return signal_pending(current) ? -EINTR : 0;
}

/* `object_bytes` is what the allocator set aside, which may be more than was asked for. */
static void report_leak(struct request* request, u64 start_ns, size_t object_bytes) {
  report_span(request, start_ns, ktime_get_ns());
  report_task(request, current);
  report(request, "objects=%u\nbytes=%zu\n", request->count, request->count * object_bytes);
}

/* An object's footprint in the slab, which is what the tracepoint gives as bytes_alloc. */
static size_t cache_object_bytes(void) {
  /* With a constructor, the free-list pointer lies behind the object. */
  return PLANT_CACHE_OBJECT_SIZE + sizeof(void*);
}

static void release_kmalloc(void* object) { kfree(object); }

static void release_leaky(void* object) { kmem_cache_free(leaky_cache, object); }

static void release_warm(void* object) { kmem_cache_free(warm_cache, object); }

static void release_percpu(void* object) { free_percpu((void __percpu __force*)object); }

static void release_pages_of(void* page) { __free_pages(page, compound_order(page)); }

static PLANTED int plant_leak_kmalloc(struct request* request) {
  u64 start_ns = ktime_get_ns();
  unsigned int i;
  int error = 0;

  for (i = 0; i < request->count && !error; i++)
    error = pace(request, start_ns, i) ?: hold(kmalloc(request->size, GFP_KERNEL), release_kmalloc);
  report_leak(request, start_ns, kmalloc_size_roundup(request->size));
  return error;
}

/* A leak on an error path: one call site, most of whose objects are freed. */
static PLANTED int plant_leak_some(struct request* request) {
  u64 start_ns = ktime_get_ns(), made = 0;
  unsigned int leaked = 0;
  int error = 0;

  while (leaked < request->count && !error) {
    void* object = kmalloc(request->size, GFP_KERNEL);

    if (++made % request->one_in)
      kfree(object);
    else
      error = hold(object, release_kmalloc) ?: pace(request, start_ns, ++leaked);
  }
  report_leak(request, start_ns, kmalloc_size_roundup(request->size));
  report(request, "allocations=%llu\n", made);
  return error;
}

static PLANTED int plant_leak_cache(struct request* request) {
  u64 start_ns = ktime_get_ns();
  unsigned int i;
  int error = 0;

  for (i = 0; i < request->count && !error; i++)
    error = pace(request, start_ns, i) ?: hold(kmem_cache_alloc(leaky_cache, GFP_KERNEL), release_leaky);
  report_leak(request, start_ns, cache_object_bytes());
  report(request, "cache=plant_leaky\n");
  return error;
}

/* Leaves every slab that it used partly full. */
static PLANTED int plant_fragment(struct request* request) {
  void **last = NULL, **object;
  unsigned int i;
  int error = 0;

  for (i = 0; i < request->count && (object = kmem_cache_alloc(leaky_cache, GFP_KERNEL)); i++) {
    *object = last;
    last = object;
    cond_resched();
  }
  for (i = 0; (object = last); i++) {
    last = *object;
    if (i % request->one_in)
      kmem_cache_free(leaky_cache, object);
    else
      error = hold(object, release_leaky) ?: error;
    cond_resched();
  }
  return error;
}

static PLANTED int plant_leak_percpu(struct request* request) {
  u64 start_ns = ktime_get_ns();
  unsigned int i;
  int error = 0;

  for (i = 0; i < request->count && !error; i++)
    error =
        pace(request, start_ns, i) ?: hold((void __force*)__alloc_percpu(request->size, 8), release_percpu);
  report_leak(request, start_ns, ALIGN(request->size, 4));
  report(request, "copies=%u\n", num_possible_cpus());
  return error;
}

static PLANTED int plant_leak_pages(struct request* request) {
  u64 start_ns = ktime_get_ns();
  unsigned int i;
  int error = 0;

  for (i = 0; i < request->count && !error; i++)
    error = pace(request, start_ns, i)
                ?: hold(alloc_pages(GFP_KERNEL | __GFP_COMP, request->order), release_pages_of);
  report_leak(request, start_ns, PAGE_SIZE << request->order);
  return error;
}

static void release_vmalloc(void* area) { vfree(area); }

static PLANTED int plant_leak_vmalloc(struct request* request) {
  u64 start_ns = ktime_get_ns();
  unsigned int i;
  int error = 0;

  for (i = 0; i < request->count && !error; i++)
    error = pace(request, start_ns, i) ?: hold(vmalloc(request->size), release_vmalloc);
  report_leak(request, start_ns, PAGE_ALIGN(request->size));
  return error;
}

static void release_file(void* file) { fput(file); }

/* Opens files, and keeps the references. */
static PLANTED int plant_leak_file(struct request* request) {
  u64 start_ns = ktime_get_ns();
  unsigned int i;
  int error = 0;

  for (i = 0; i < request->count && !error; i++) {
    struct file* file = filp_open("/dev/null", O_RDONLY, 0);

    error = PTR_ERR_OR_ZERO(file) ?: hold(file, release_file) ?: pace(request, start_ns, i);
  }
  report_leak(request, start_ns, sizeof(struct file));
  return error;
}

static void release_dentry(void* dentry) { dput(dentry); }

static PLANTED int plant_leak_dentry(struct request* request) {
  struct file* folder = filp_open("/", O_RDONLY, 0);
  u64 start_ns = ktime_get_ns();
  unsigned int i;
  int error = 0;

  if (IS_ERR(folder)) return PTR_ERR(folder);
  for (i = 0; i < request->count && !error; i++)
    error = pace(request, start_ns, i) ?: hold(d_alloc_name(folder->f_path.dentry, "leaked"), release_dentry);
  fput(folder);
  report_leak(request, start_ns, sizeof(struct dentry));
  return error;
}

/* Healthy, though nothing is freed: a steady leak must rank above it. */
static PLANTED int plant_fill_cache_once(struct request* request) {
  u64 start_ns = ktime_get_ns();
  unsigned int i;
  int error = 0;

  for (i = 0; i < request->count && !error; i++)
    error = hold(kmem_cache_alloc(warm_cache, GFP_KERNEL), release_warm);
  report_leak(request, start_ns, cache_object_bytes());
  report(request, "cache=plant_warm\n");
  return error;
}

const struct command leak_commands[] = {COMMAND(leak_kmalloc),
                                        COMMAND(leak_some),
                                        COMMAND(leak_cache),
                                        COMMAND(leak_percpu),
                                        COMMAND(leak_pages),
                                        COMMAND(leak_vmalloc),
                                        COMMAND(leak_file),
                                        COMMAND(leak_dentry),
                                        COMMAND(fill_cache_once),
                                        COMMAND(fragment),
                                        {}};
