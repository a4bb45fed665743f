// SPDX-License-Identifier: MIT
/* The module's slab caches, and the list of what it leaked. Adding to the list allocates nothing. */
#include <linux/mutex.h>
#include <linux/vmalloc.h>

#include "plant.h"

#define MAX_HELD (1 << 18)

struct held_object {
  void* object;
  void (*release)(void* object);
};

struct kmem_cache *leaky_cache, *warm_cache, *decoy_cache;

static DEFINE_MUTEX(held_lock);
static struct held_object* held;
static size_t held_count;

/* Takes over an allocation's result, which may be NULL. */
int hold(void* object, void (*release)(void* object)) {
  bool fits;

  if (!object) return -ENOMEM;
  mutex_lock(&held_lock);
  fits = held_count < MAX_HELD;
  if (fits) held[held_count++] = (struct held_object){object, release};
  mutex_unlock(&held_lock);
  if (!fits) release(object);
  return fits ? 0 : -ENOSPC;
}

void release_held(void) {
  mutex_lock(&held_lock);
  while (held_count) {
    held_count--;
    held[held_count].release(held[held_count].object);
    cond_resched();
  }
  mutex_unlock(&held_lock);
}

/* The kernel never merges a cache that has a constructor, so ours keep their names. */
static void construct_nothing(void* object) {}

static struct kmem_cache* create_cache(const char* name) {
  return kmem_cache_create(name, PLANT_CACHE_OBJECT_SIZE, 0, 0, construct_nothing);
}

int held_init(void) {
  held = vmalloc(MAX_HELD * sizeof(*held));
  leaky_cache = create_cache("plant_leaky");
  warm_cache = create_cache("plant_warm");
  decoy_cache = create_cache("plant_decoy");
  return held && leaky_cache && warm_cache && decoy_cache ? 0 : -ENOMEM;
}

void held_exit(void) {
  release_held();
  kmem_cache_destroy(decoy_cache);
  kmem_cache_destroy(warm_cache);
  kmem_cache_destroy(leaky_cache);
  vfree(held);
}
