#include "recorder/perf/perf_event.h"

#include <fcntl.h>
#include <poll.h>
#include <sched.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <ctime>

#include "format/base/error.h"
#include "format/base/file.h"
#include "recorder/perf/libperf_internals.h"

extern "C" {
#include <perf/core.h>
#include <perf/cpumap.h>
#include <perf/evsel.h>
#include <perf/threadmap.h>
}

namespace kreel {
namespace {

void check(int result, std::string_view action) {
  if (result < 0) throw SystemError(action);
}

void open_for_thread(perf_evsel* evsel, const PerfPlace& place) {
  pid_t thread = raw(place.thread);
  const std::unique_ptr<perf_cpu_map, decltype(&perf_cpu_map__put)> cpus(
      place.cpu == Cpu::none ? nullptr : perf_cpu_map__new(std::to_string(raw(place.cpu)).c_str()),
      perf_cpu_map__put);
  const std::unique_ptr<perf_thread_map, decltype(&perf_thread_map__put)> threads(
      perf_thread_map__new_array(1, &thread), perf_thread_map__put);
  if ((cpus == nullptr && place.cpu != Cpu::none) || threads == nullptr) throw std::bad_alloc();
  const int result = perf_evsel__open(evsel, cpus.get(), threads.get());
  if (result < 0) throw SystemError("perf_event_open", -result);
  fcntl(kreel_evsel_descriptor(evsel), F_SETFD, FD_CLOEXEC);
}

// libperf passes no flags to the kernel.
void open_for_cgroup(perf_evsel* evsel, const PerfPlace& place) {
  UniqueFd fd(static_cast<int>(syscall(SYS_perf_event_open, perf_evsel__attr(evsel), place.cgroup,
                                       raw(place.cpu), -1, PERF_FLAG_PID_CGROUP | PERF_FLAG_FD_CLOEXEC)));
  check(fd.get(), "perf_event_open");
  check(kreel_evsel_adopt(evsel, fd.get()), "perf_event_open");
  fd.release();
}

}  // namespace

PerfEvent::PerfEvent(const perf_event_attr& attr, const PerfPlace& place)
    : evsel_(kreel_evsel_new(&attr, sizeof attr)) {
  if (evsel_ == nullptr) throw std::bad_alloc();
  place.cgroup >= 0 ? open_for_cgroup(evsel_.get(), place) : open_for_thread(evsel_.get(), place);
}

void PerfEvent::Close::operator()(perf_evsel* evsel) const {
  perf_evsel__munmap(evsel);
  perf_evsel__close(evsel);
  perf_evsel__delete(evsel);
}

int PerfEvent::descriptor() const { return kreel_evsel_descriptor(evsel_.get()); }

uint64_t PerfEvent::id() const {
  uint64_t id = 0;
  check(ioctl(descriptor(), PERF_EVENT_IOC_ID, &id), "cannot identify an event");
  return id;
}

void PerfEvent::set_filter(const std::string& filter) {
  check(kreel_evsel_set_filter(evsel_.get(), filter.c_str()), "cannot set a filter");
}

void PerfEvent::set_bpf_program(int program_descriptor) {
  check(ioctl(descriptor(), PERF_EVENT_IOC_SET_BPF, program_descriptor), "cannot attach a BPF program");
}

void PerfEvent::write_into(int ring_descriptor) {
  check(ioctl(descriptor(), PERF_EVENT_IOC_SET_OUTPUT, ring_descriptor), "cannot tie an event to its ring");
}

void PerfEvent::enable() { check(perf_evsel__enable(evsel_.get()), "cannot enable an event"); }

void PerfEvent::disable() { check(perf_evsel__disable(evsel_.get()), "cannot disable an event"); }

uint64_t PerfEvent::lost() const {
  perf_counts_values counts{};
  check(perf_evsel__read(evsel_.get(), 0, 0, &counts), "cannot read an event's count of losses");
  return counts.lost;
}

PerfCount PerfEvent::count() const {
  perf_counts_values counts{};
  check(perf_evsel__read(evsel_.get(), 0, 0, &counts), "cannot read an event's count");
  return {counts.val, counts.ena, counts.run};
}

bool PerfEvent::has_ended() const {
  pollfd request{.fd = descriptor()};
  return poll(&request, 1, 0) > 0 && (request.revents & POLLHUP) != 0;
}

perf_event_mmap_page* PerfEvent::map(size_t pages) {
  // This is where libperf learns the page size. Its own messages are not wanted.
  libperf_init([](libperf_print_level, const char*, va_list) { return 0; });
  check(perf_evsel__mmap(evsel_.get(), static_cast<int>(pages)), "cannot map a ring");
  return static_cast<perf_event_mmap_page*>(perf_evsel__mmap_base(evsel_.get(), 0, 0));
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

}  // namespace kreel
