#include "tracepoint_group.h"

#include <linux/perf_event.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <memory>

#include "format/base/error.h"

namespace kreel::test {
namespace {

constexpr size_t kRingPages = 128;

UniqueFd open_event(uint32_t kernel_id, int leader) {
  perf_event_attr attr{};
  attr.type = PERF_TYPE_TRACEPOINT;
  attr.size = sizeof attr;
  attr.config = kernel_id;
  if (leader < 0) {
    attr.disabled = 1;
    attr.sample_period = 1;
    attr.sample_type = PERF_SAMPLE_CPU | PERF_SAMPLE_RAW;
  }
  UniqueFd fd(static_cast<int>(syscall(SYS_perf_event_open, &attr, 0, -1, leader, PERF_FLAG_FD_CLOEXEC)));
  if (!fd) throw SystemError("cannot open a tracepoint");
  return fd;
}

uint64_t read_count(const UniqueFd& fd) {
  uint64_t count = 0;
  if (read(fd.get(), &count, sizeof count) != sizeof count) throw SystemError("cannot read a counter");
  return count;
}

}  // namespace

TracepointGroup::TracepointGroup(uint32_t kernel_id)
    : kernel_id_(kernel_id), leader_(open_event(kernel_id, -1)) {}

bool TracepointGroup::add_filter(const std::string& filter) {
  UniqueFd counter = open_event(kernel_id_, leader_.get());
  if (ioctl(counter.get(), PERF_EVENT_IOC_SET_FILTER, filter.c_str()) != 0) return false;
  counters_.push_back(std::move(counter));
  return true;
}

TracepointGroup::Result TracepointGroup::record(const std::function<void()>& workload) {
  const size_t size = (kRingPages + 1) * getpagesize();
  void* const address = mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_SHARED, leader_.get(), 0);
  if (address == MAP_FAILED) throw SystemError("cannot map a ring");
  const std::shared_ptr<void> mapping(address, [size](void* start) { munmap(start, size); });

  ioctl(leader_.get(), PERF_EVENT_IOC_ENABLE, 0);
  workload();
  ioctl(leader_.get(), PERF_EVENT_IOC_DISABLE, 0);

  // Nothing is taken from the ring while it fills, so it never wraps.
  Result result;
  const auto* control = static_cast<const perf_event_mmap_page*>(address);
  const uint8_t* const data = static_cast<const uint8_t*>(address) + control->data_offset;
  for (const uint8_t* at = data; at < data + control->data_head; at += load<perf_event_header>(at).size) {
    if (load<perf_event_header>(at).type != PERF_RECORD_SAMPLE) continue;
    result.samples.push_back({load<uint32_t>(at + 8), Bytes(at + 20, at + 20 + load<uint32_t>(at + 16))});
  }
  if (result.samples.size() != read_count(leader_)) throw Error("the ring was too small for the workload");
  for (const UniqueFd& counter : counters_) result.counts.push_back(read_count(counter));
  return result;
}

}  // namespace kreel::test
