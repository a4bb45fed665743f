// Follows a sample of the kernel's allocations to their frees. This is a part of long_waits.bpf.c, because
// loading a second object would read the kernel's BTF again.
//
// These programs run millions of times a second, so the common path reads one array element and counts down.
// They use raw tracepoints, with the arguments that those have had since Linux 6.1.
#pragma once

#include "recorder/sources/allocations_abi.h"

struct kmem_cache {
  unsigned int size;
  const char* name;
} RELOCATED;

// Each call site is sampled at a rate of its own, so a busy one does not crowd out one that leaks slowly.
struct SiteRate {
  __s32 countdown;
  __u8 doublings;  // of `one_in`
  __u8 samples;    // since `since`
  __u8 run;
  __u64 since;
};
enum { kSiteRates = 512, kSamplesForRate = 8, kMostDoublings = 14, kMostTries = 16 };

// An element holds an address, with the run in its lowest byte.
ARRAY(BPF_MAP_TYPE_ARRAY, followed, __u64, kFollowedObjects);
ARRAY(BPF_MAP_TYPE_PERCPU_ARRAY, site_rates, struct SiteRate, kSiteRates);
ARRAY(BPF_MAP_TYPE_ARRAY, alloc_settings, struct AllocationSettings, 1);
ARRAY(BPF_MAP_TYPE_PERCPU_ARRAY, alloc_counts, struct AllocationCounts, 1);
ARRAY(BPF_MAP_TYPE_PERF_EVENT_ARRAY, alloc_output, __u32, 0);
ARRAY(BPF_MAP_TYPE_PERF_EVENT_ARRAY, free_output, __u32, 0);

static __always_inline __u32 scatter(__u64 value) { return value * 0x9e3779b97f4a7c15 >> 40; }

// Null if the programs are stopped.
static __always_inline const struct AllocationSettings* begin_call(void) {
  const struct AllocationSettings* set = only_element(&alloc_settings);
  struct AllocationCounts* count = only_element(&alloc_counts);
  if (!set || !count || set->run == 0) return 0;
  ++count->calls;
  return set;
}

// Returns the address's element, which no longer holds that address.
static __always_inline __u64* let_go(void* context, __u64 address, bool is_inferred,
                                     const struct AllocationSettings* set) {
  const __u32 index = scatter(address) % kFollowedObjects;
  __u64* element = bpf_map_lookup_elem(&followed, &index);
  if (!element || *element != (address << 8 | set->run)) return element;
  *element = 0;
  struct FreeRecord record = {
      .tid = bpf_get_current_pid_tgid(), .is_inferred = is_inferred, .address = address};
  bpf_perf_event_output(context, &free_output, BPF_F_CURRENT_CPU, &record.common,
                        sizeof record - sizeof record.not_sent);
  return element;
}

// The next sample comes after a random number of allocations, so that it cannot fall in step with a loop.
static __always_inline void count_down_anew(struct SiteRate* rate, const struct AllocationSettings* set) {
  if (set->least_gap != 0 && ++rate->samples >= kSamplesForRate) {
    const __u64 now = bpf_ktime_get_ns(), gap = (now - rate->since) / kSamplesForRate;
    if (gap < set->least_gap && rate->doublings < kMostDoublings)
      rate->doublings += gap < set->least_gap / 8 ? 3 : 1;
    if (gap > 4 * set->least_gap && rate->doublings > 0) --rate->doublings;
    rate->since = now;
    rate->samples = 0;
  }
  rate->countdown = 1 + bpf_get_prandom_u32() % (2 * (set->one_in << rate->doublings) - 1);
}

struct Sample {
  __u64* element;  // null if the allocation is not sampled
  __u32 count;
};

static __always_inline struct Sample draw(void* context, __u64 address, __u64 site,
                                          const struct AllocationSettings* set) {
  const struct Sample none = {};
  const __u32 index = scatter(site + set->run) % kSiteRates;
  struct SiteRate* rate = bpf_map_lookup_elem(&site_rates, &index);
  if (address <= 16 || !rate) return none;
  __u64* element = let_go(context, address, true, set);
  if (rate->run != set->run) {
    *rate = (struct SiteRate){
        .countdown = 1 + bpf_get_prandom_u32() % set->one_in, .run = set->run, .since = bpf_ktime_get_ns()};
  }
  if (!element || --rate->countdown > 0) return none;
  // If another object has the element, one of the next allocations takes this one's place.
  const bool is_taken = (*element & 0xff) == set->run;
  if (is_taken && rate->countdown > -kMostTries) return none;
  const struct Sample sample = {element, set->one_in << rate->doublings};
  count_down_anew(rate, set);
  struct AllocationCounts* count = only_element(&alloc_counts);
  // Unless the table is crowded, all those tries had the same few addresses, whose objects were freed each
  // time.
  const __u32 next = (scatter(address) + 1) % kFollowedObjects;
  const __u64* neighbour = is_taken ? bpf_map_lookup_elem(&followed, &next) : 0;
  if (count && neighbour && (*neighbour & 0xff) == set->run) ++count->untracked;
  return is_taken ? none : sample;
}

static __always_inline int follow(void* context, struct Sample sample, struct AllocRecord* record,
                                  const struct AllocationSettings* set) {
  const __u64 task = bpf_get_current_pid_tgid();
  if ((__s32)(task >> 32) == set->recorder_pid) return 0;
  record->tid = task;
  record->count = sample.count;
  if (bpf_perf_event_output(context, &alloc_output, BPF_F_CURRENT_CPU, &record->common,
                            sizeof *record - sizeof record->not_sent) == 0)
    *sample.element = record->address << 8 | set->run;
  return 0;
}

#define NAME_AS(record, text) __builtin_memcpy(&(record).name, text, sizeof(text))

SEC("raw_tp/kmalloc")
int kreel_kmalloc(__u64* context) {
  const __u64 site = context[0], address = context[1], requested = context[2], bytes = context[3];
  const struct AllocationSettings* set = begin_call();
  if (!set || bytes < set->least_kmalloc || bytes > set->most_kmalloc) return 0;
  const struct Sample sample = draw(context, address, site, set);
  if (!sample.element) return 0;
  struct AllocRecord record = {.address = address, .call_site = site, .bytes = bytes, .requested = requested};
  NAME_AS(record, "kmalloc");
  return follow(context, sample, &record, set);
}

static __always_inline bool is_chosen(const struct CacheName* name, const struct AllocationSettings* set) {
  for (__u32 i = 0; i < kChosenCaches; ++i) {
    const __u64* words = set->caches[i].words;
    if (((words[0] ^ name->words[0]) | (words[1] ^ name->words[1]) | (words[2] ^ name->words[2])) == 0)
      return true;
  }
  return set->chosen_caches == 0;
}

SEC("raw_tp/kmem_cache_alloc")
int kreel_cache_alloc(__u64* context) {
  const __u64 site = context[0], address = context[1];
  const struct kmem_cache* cache = (void*)context[2];
  const struct AllocationSettings* set = begin_call();
  if (!set) return 0;
  const struct Sample sample = draw(context, address, site, set);
  if (!sample.element) return 0;
  struct AllocRecord record = {.address = address, .call_site = site, .bytes = BPF_CORE_READ(cache, size)};
  record.requested = record.bytes;
  bpf_probe_read_kernel_str(&record.name, sizeof record.name, BPF_CORE_READ(cache, name));
  return is_chosen(&record.name, set) ? follow(context, sample, &record, set) : 0;
}

// The tracepoint has no call site, so the order and the flags stand for one.
SEC("raw_tp/mm_page_alloc")
int kreel_page_alloc(__u64* context) {
  const __u64 page = context[0], order = context[1] & 31, flags = context[2];
  const struct AllocationSettings* set = begin_call();
  if (!set) return 0;
  const struct Sample sample = draw(context, page, flags << 16 | order << 8, set);
  if (!sample.element) return 0;
  struct AllocRecord record = {
      .address = page, .bytes = set->page_bytes << order, .requested = set->page_bytes << order};
  NAME_AS(record, "pages");
  return follow(context, sample, &record, set);
}

SEC("raw_tp/percpu_alloc_percpu")
int kreel_percpu_alloc(__u64* context) {
  const __u64 site = context[0], requested = context[3], address = context[7];
  const struct AllocationSettings* set = begin_call();
  if (!set) return 0;
  const struct Sample sample = draw(context, address, site, set);
  if (!sample.element) return 0;
  struct AllocRecord record = {
      .address = address, .call_site = site, .bytes = requested * set->cpus, .requested = requested};
  NAME_AS(record, "percpu");
  return follow(context, sample, &record, set);
}

static __always_inline int on_free(void* context, __u64 address) {
  const struct AllocationSettings* set = address != 0 ? begin_call() : 0;
  if (set) let_go(context, address, false, set);
  return 0;
}

SEC("raw_tp/kfree")
int kreel_kfree(__u64* context) { return on_free(context, context[1]); }
SEC("raw_tp/kmem_cache_free")
int kreel_cache_free(__u64* context) { return on_free(context, context[1]); }
SEC("raw_tp/mm_page_free")
int kreel_page_free(__u64* context) { return on_free(context, context[0]); }
SEC("raw_tp/percpu_free_percpu")
int kreel_percpu_free(__u64* context) { return on_free(context, context[2]); }

// These two ways of freeing have no tracepoint. Their arguments are copied, which makes them plain numbers.
// Before Linux 6.3, kfree_rcu passes the offset of the rcu_head in place of the object.
static __always_inline int on_rcu_free(void* context) {
  __u64 arguments[2] = {};
  bpf_probe_read_kernel(arguments, sizeof arguments, context);
  return on_free(context, arguments[1] < 4096 ? arguments[0] - arguments[1] : arguments[1]);
}

static __always_inline int on_bulk_free(void* context) {
  enum { kMostObjects = 64 };
  __u64 arguments[3] = {};
  bpf_probe_read_kernel(arguments, sizeof arguments, context);
  const struct AllocationSettings* set = begin_call();
  for (__u32 i = 0; set && i < kMostObjects && i < arguments[1]; ++i) {
    __u64 address = 0;
    bpf_probe_read_kernel(&address, sizeof address, (__u64*)arguments[2] + i);
    let_go(context, address, false, set);
  }
  return 0;
}

SEC("fentry/kvfree_call_rcu")
int kreel_rcu_free(void* context) { return on_rcu_free(context); }
SEC("fentry/kmem_cache_free_bulk")
int kreel_bulk_free(void* context) { return on_bulk_free(context); }

// arm64 has no fentry before Linux 6.4. There, a kprobe's context also begins with the arguments.
SEC("kprobe/kvfree_call_rcu")
int kreel_rcu_probe(void* context) { return on_rcu_free(context); }
SEC("kprobe/kmem_cache_free_bulk")
int kreel_bulk_probe(void* context) { return on_bulk_free(context); }
