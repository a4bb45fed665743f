/* SPDX-License-Identifier: MIT */
/* A module for the test guest that plants faults, and healthy decoys, of known size. */
#ifndef PLANT_H
#define PLANT_H

#include <linux/sched.h>
#include <linux/slab.h>
#include <linux/types.h>

#define PLANT_MAX_BATCH 1024
#define PLANT_CACHE_OBJECT_SIZE 256
#define PLANT_ANY_CPU UINT_MAX

/* One command's arguments and its report. Each open of /proc/plant has its own. */
struct request {
  unsigned int count;
  unsigned int size;
  unsigned int order;
  unsigned int every_us;
  unsigned int one_in;
  unsigned int batch;
  unsigned int ms;
  unsigned int cpu;
  char name[TASK_COMM_LEN];

  /* Scratch space, so that a command allocates nothing but what it plants. */
  void* objects[PLANT_MAX_BATCH];

  char report[512];
  size_t report_length;
};

struct command {
  const char* name;
  int (*run)(struct request* request);
};

/* Keeps a function whole and under its own name. */
#define PLANTED noinline __attribute__((noipa))
/* The command NAME is the function plant_NAME. */
#define COMMAND(name) {#name, plant_##name}

/* Each list ends with an empty entry. */
extern const struct command leak_commands[], decoy_commands[], spin_commands[], sleep_commands[];

/* control.c */
__printf(2, 3) void report(struct request* request, const char* format, ...);
void report_span(struct request* request, u64 start_ns, u64 end_ns);
void report_task(struct request* request, struct task_struct* task);
int refuse(struct request* request, const char* reason);

/* held.c: the module's caches, and what it leaked, so that `reset` can free it. */
extern struct kmem_cache *leaky_cache, *warm_cache, *decoy_cache;
int held_init(void);
void held_exit(void);
int hold(void* object, void (*release)(void* object));
void release_held(void);

/* sleeps.c */
void release_hung_tasks(void);

/* tracepoints.c */
void set_tracepoints_steady(bool steady);

#endif
