#include "recorder/perf/libperf/internals.h"

#include <internal/evsel.h>
#include <internal/xyarray.h>
#include <perf/cpumap.h>
#include <perf/evsel.h>
#include <string.h>

struct perf_evsel* kreel_evsel_new(const void* attr, size_t size) {
  struct perf_event_attr copy = {0};
  memcpy(&copy, attr, size < sizeof copy ? size : sizeof copy);
  copy.size = sizeof copy;
  return perf_evsel__new(&copy);
}

static int* descriptor_of(struct perf_evsel* evsel) { return xyarray__entry(evsel->fd, 0, 0); }

int kreel_evsel_descriptor(struct perf_evsel* evsel) { return *descriptor_of(evsel); }

int kreel_evsel_adopt(struct perf_evsel* evsel, int descriptor) {
  if (perf_evsel__alloc_fd(evsel, 1, 1) != 0) return -1;
  *descriptor_of(evsel) = descriptor;
  return 0;
}

int kreel_evsel_set_filter(struct perf_evsel* evsel, const char* filter) {
  // libperf counts descriptors by the event's CPU map, which only an event list would set.
  evsel->cpus = perf_cpu_map__dummy_new();
  const int result = evsel->cpus != NULL ? perf_evsel__apply_filter(evsel, filter) : -1;
  perf_cpu_map__put(evsel->cpus);
  evsel->cpus = NULL;
  return result;
}
