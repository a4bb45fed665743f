// The back end that uses the kernel tree's libperf. That is under GPL-2.0 only, so packages leave it out.
#include <fcntl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "format/base/error.h"
#include "format/base/file.h"
#include "recorder/perf/libperf/internals.h"
#include "recorder/perf/perf_event.h"

extern "C" {
#include <perf/core.h>
#include <perf/cpumap.h>
#include <perf/evsel.h>
#include <perf/threadmap.h>
}

namespace kreel::recorder {
namespace {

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

// libperf cannot pass PERF_FLAG_PID_CGROUP, so the event is opened here and then handed to libperf.
void open_for_cgroup(perf_evsel* evsel, const PerfPlace& place) {
  UniqueFd fd(static_cast<int>(syscall(SYS_perf_event_open, perf_evsel__attr(evsel), place.cgroup,
                                       raw(place.cpu), -1, PERF_FLAG_PID_CGROUP | PERF_FLAG_FD_CLOEXEC)));
  if (!fd || kreel_evsel_adopt(evsel, fd.get()) < 0) throw SystemError("perf_event_open");
  fd.release();
}

}  // namespace

struct PerfEvent::Handle {
  perf_evsel* evsel;
};

PerfEvent::PerfEvent(const perf_event_attr& attr, const PerfPlace& place)
    : handle_(new Handle{kreel_evsel_new(&attr, sizeof attr)}) {
  if (handle_->evsel == nullptr) throw std::bad_alloc();
  place.cgroup >= 0 ? open_for_cgroup(handle_->evsel, place) : open_for_thread(handle_->evsel, place);
}

void PerfEvent::Close::operator()(Handle* handle) const {
  if (handle->evsel != nullptr) {
    perf_evsel__munmap(handle->evsel);
    perf_evsel__close(handle->evsel);
    perf_evsel__delete(handle->evsel);
  }
  delete handle;
}

int PerfEvent::descriptor() const { return kreel_evsel_descriptor(handle_->evsel); }

bool PerfEvent::try_set_filter(const char* filter) {
  return kreel_evsel_set_filter(handle_->evsel, filter) >= 0;
}

bool PerfEvent::try_switch(bool on) {
  return (on ? perf_evsel__enable : perf_evsel__disable)(handle_->evsel) >= 0;
}

std::optional<PerfEvent::Values> PerfEvent::try_read() const {
  perf_counts_values counts{};
  if (perf_evsel__read(handle_->evsel, 0, 0, &counts) < 0) return std::nullopt;
  return Values{{counts.val, counts.ena, counts.run}, counts.lost};
}

void* PerfEvent::try_map(size_t pages) {
  // libperf_init sets the page size that mapping needs. The callback silences libperf's messages.
  libperf_init([](libperf_print_level, const char*, va_list) { return 0; });
  if (perf_evsel__mmap(handle_->evsel, static_cast<int>(pages)) < 0) return nullptr;
  return perf_evsel__mmap_base(handle_->evsel, 0, 0);
}

}  // namespace kreel::recorder
