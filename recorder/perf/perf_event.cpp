#include "recorder/perf/perf_event.h"

#include <poll.h>
#include <sched.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <ctime>

#include "format/base/error.h"

namespace kreel::recorder {
namespace {

template <typename Result>
Result checked(Result result, std::string_view action) {
  if (!result) throw SystemError(action);
  return result;
}

}  // namespace

uint64_t PerfEvent::id() const {
  uint64_t id = 0;
  checked(ioctl(descriptor(), PERF_EVENT_IOC_ID, &id) == 0, "cannot identify an event");
  return id;
}

void PerfEvent::set_filter(const std::string& filter) {
  checked(try_set_filter(filter.c_str()), "cannot set a filter");
}

void PerfEvent::set_bpf_program(int program_descriptor) {
  checked(ioctl(descriptor(), PERF_EVENT_IOC_SET_BPF, program_descriptor) == 0,
          "cannot attach a BPF program");
}

void PerfEvent::write_into(int ring_descriptor) {
  checked(ioctl(descriptor(), PERF_EVENT_IOC_SET_OUTPUT, ring_descriptor) == 0,
          "cannot tie an event to its ring buffer");
}

void PerfEvent::enable() { checked(try_switch(true), "cannot enable an event"); }

void PerfEvent::disable() { checked(try_switch(false), "cannot disable an event"); }

uint64_t PerfEvent::lost() const {
  return checked(try_read(), "cannot read an event's count of losses")->lost;
}

PerfCount PerfEvent::count() const { return checked(try_read(), "cannot read an event's count")->count; }

bool PerfEvent::has_ended() const {
  pollfd request{.fd = descriptor()};
  return poll(&request, 1, 0) > 0 && (request.revents & POLLHUP) != 0;
}

perf_event_mmap_page* PerfEvent::map(size_t pages) {
  return static_cast<perf_event_mmap_page*>(checked(try_map(pages), "cannot map a ring buffer"));
}

perf_event_attr base_attr(uint32_t type, uint64_t config) {
  perf_event_attr attr{};
  attr.size = sizeof attr;
  attr.type = type;
  attr.config = config;
  attr.disabled = 1;
  attr.sample_period = 1;
  attr.sample_type = PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_TID | PERF_SAMPLE_TIME;
  attr.sample_id_all = 1;
  attr.use_clockid = 1;
  attr.clockid = CLOCK_MONOTONIC;
  return attr;
}

perf_event_attr dummy_attr() {
  perf_event_attr attr = base_attr(PERF_TYPE_SOFTWARE, PERF_COUNT_SW_DUMMY);
  attr.exclude_kernel = 1;
  attr.exclude_hv = 1;
  return attr;
}

PerfPlace own_place() { return {Cpu{static_cast<uint32_t>(std::max(sched_getcpu(), 0))}, Tid{gettid()}}; }

int try_event(const perf_event_attr& attr) {
  try {
    const PerfEvent event(attr, own_place());
    return 0;
  } catch (const SystemError& error) {
    return error.code();
  }
}

bool may_watch_all_tasks() {
  try {
    const PerfEvent event(base_attr(PERF_TYPE_SOFTWARE, PERF_COUNT_SW_DUMMY), {own_place().cpu});
    return true;
  } catch (const SystemError&) {
    return false;
  }
}

}  // namespace kreel::recorder
