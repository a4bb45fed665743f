// The back end of PerfEvent that makes the system calls directly. All packages use this one.
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <array>

#include "format/base/error.h"
#include "format/base/file.h"
#include "recorder/perf/perf_event.h"

namespace kreel::recorder {

struct PerfEvent::Handle {
  uint64_t read_format = 0;
  UniqueFd fd;
  void* ring = nullptr;
  size_t ring_bytes = 0;
};

PerfEvent::PerfEvent(const perf_event_attr& attr, const PerfPlace& place)
    : handle_(new Handle{attr.read_format}) {
  // The kernel writes to the attribute's size field if the struct is too large for it.
  perf_event_attr copy = attr;
  const bool is_cgroup = place.cgroup >= 0;
  const auto fd = syscall(SYS_perf_event_open, &copy, is_cgroup ? place.cgroup : raw(place.thread),
                          static_cast<int>(raw(place.cpu)), -1,
                          PERF_FLAG_FD_CLOEXEC | (is_cgroup ? PERF_FLAG_PID_CGROUP : 0));
  if (fd < 0) throw SystemError("perf_event_open");
  handle_->fd = UniqueFd(static_cast<int>(fd));
}

void PerfEvent::Close::operator()(Handle* handle) const {
  if (handle->ring != nullptr) munmap(handle->ring, handle->ring_bytes);
  delete handle;
}

int PerfEvent::descriptor() const { return handle_->fd.get(); }

bool PerfEvent::try_set_filter(const char* filter) {
  return ioctl(descriptor(), PERF_EVENT_IOC_SET_FILTER, filter) == 0;
}

bool PerfEvent::try_switch(bool on) {
  return ioctl(descriptor(), on ? PERF_EVENT_IOC_ENABLE : PERF_EVENT_IOC_DISABLE, 0) == 0;
}

std::optional<PerfEvent::Values> PerfEvent::try_read() const {
  std::array<uint64_t, 5> words{};
  if (::read(descriptor(), words.data(), sizeof words) < 0) return std::nullopt;
  size_t next = 1;
  const auto take = [&](uint64_t part) { return (handle_->read_format & part) != 0 ? words[next++] : 0; };
  Values values{{words[0], take(PERF_FORMAT_TOTAL_TIME_ENABLED), take(PERF_FORMAT_TOTAL_TIME_RUNNING)}};
  take(PERF_FORMAT_ID);
  values.lost = take(PERF_FORMAT_LOST);
  return values;
}

void* PerfEvent::try_map(size_t pages) {
  const size_t bytes = (pages + 1) * static_cast<size_t>(sysconf(_SC_PAGESIZE));
  void* ring = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor(), 0);
  if (ring == MAP_FAILED) return nullptr;
  handle_->ring_bytes = bytes;
  return handle_->ring = ring;
}

}  // namespace kreel::recorder
