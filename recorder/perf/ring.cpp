#include "recorder/perf/ring.h"

#include <unistd.h>

#include <algorithm>

namespace kreel::recorder {
namespace {

perf_event_attr owner_attr(size_t wakeup_bytes) {
  perf_event_attr attr = dummy_attr();
  attr.watermark = 1;
  attr.wakeup_watermark = static_cast<uint32_t>(wakeup_bytes);
  return attr;
}

}  // namespace

Ring::Ring(Cpu cpu, size_t bytes, size_t wakeup_bytes)
    : owner_(owner_attr(wakeup_bytes), {cpu, Tid{getpid()}}),
      page_(owner_.map(bytes / page_size())),
      data_(reinterpret_cast<const uint8_t*>(page_) + page_size()),
      size_(bytes) {}

ByteSpan Ring::join_ends(size_t offset, size_t size) {
  joined_.assign(data_ + offset, data_ + size_);
  append(joined_, {data_, size - joined_.size()});
  return joined_;
}

bool Ring::release(uint64_t position) {
  __atomic_store_n(&page_->data_tail, position, __ATOMIC_SEQ_CST);
  const uint64_t used = load_head() - tail_;
  tail_ = position;
  return used >= size_ - std::min(kLargeRecord, size_ / 2);
}

size_t page_size() { return static_cast<size_t>(sysconf(_SC_PAGESIZE)); }

}  // namespace kreel::recorder
