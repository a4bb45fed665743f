// What libperf offers only through its internal headers, which need the kernel's own C environment.
#pragma once

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

struct perf_evsel;

// `attr` is a perf_event_attr of `size` bytes; libperf's headers may know a longer or shorter one.
struct perf_evsel* kreel_evsel_new(const void* attr, size_t size);

// These are for an event of one CPU and one thread. Those that can fail return -1 and set errno.
int kreel_evsel_descriptor(struct perf_evsel* evsel);
int kreel_evsel_adopt(struct perf_evsel* evsel, int descriptor);
int kreel_evsel_set_filter(struct perf_evsel* evsel, const char* filter);

#ifdef __cplusplus
}
#endif
