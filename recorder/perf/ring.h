#pragma once

#include <vector>

#include "format/base/bytes.h"
#include "recorder/perf/perf_event.h"

namespace kreel::recorder {

// One of the kernel's ring buffers, for one CPU. It belongs to a disabled event on the recorder's own thread,
// so it outlives the threads that are recorded and its CPU going offline, and needs no privilege.
class Ring {
 public:
  // Bytes; more than any tracepoint record with its stack. A buffer with less free space counts as full.
  static constexpr size_t kLargeRecord = 16 << 10;

  // `bytes` is a power of two, at least a page. The descriptor polls readable after every `wakeup_bytes`.
  Ring(Cpu cpu, size_t bytes, size_t wakeup_bytes);

  int descriptor() const { return owner_.descriptor(); }
  size_t size() const { return size_; }

  // Notes how far the kernel has written; read stops there.
  void snapshot() { head_ = load_head(); }
  size_t unread_bytes() const { return head_ - tail_; }

  // Calls `visit(header, record)` for each record. Returns whether the buffer was so full that the kernel may
  // have dropped records: the kernel's own LOST record comes only once there is room again.
  template <typename Visit>
  bool read(Visit visit) {
    const auto take = [&](const perf_event_header& header, ByteSpan record) {
      visit(header, record);
      return true;
    };
    return read_until([] { return false; }, take);
  }

  // The same, but can stop early: before a record for which `take` returns false, or after a record once
  // `should_stop()` is true. The unread records stay in the buffer.
  template <typename ShouldStop, typename Take>
  bool read_until(ShouldStop should_stop, Take take) {
    bool was_full = false;
    for (uint64_t position = tail_; position != head_;) {
      const size_t offset = position & (size_ - 1);
      const auto header = load<perf_event_header>(data_ + offset);
      prefetch(position + kPrefetchBytes);
      const bool is_taken = take(header, offset + header.size <= size_ ? ByteSpan(data_ + offset, header.size)
                                                                       : join_ends(offset, header.size));
      if (is_taken) position += header.size;
      if (!is_taken || should_stop()) return release(position) || was_full;
      if (position == head_ || position - tail_ >= kReleaseBytes) was_full |= release(position);
    }
    return was_full;
  }

 private:
  static constexpr size_t kReleaseBytes = 128 << 10;
  static constexpr size_t kPrefetchBytes = 2048;

  uint64_t load_head() const { return __atomic_load_n(&page_->data_head, __ATOMIC_ACQUIRE); }
  // Prefetches three cache lines, about the size of a sample with a stack.
  void prefetch(uint64_t position) const {
    const uint8_t* first = data_ + (position & (size_ - 1));
    __builtin_prefetch(first);
    __builtin_prefetch(first + 64);
    __builtin_prefetch(first + 128);
  }
  ByteSpan join_ends(size_t offset, size_t size);
  bool release(uint64_t position);

  PerfEvent owner_;
  perf_event_mmap_page* page_;
  const uint8_t* data_;
  size_t size_;
  uint64_t head_ = 0;
  uint64_t tail_ = 0;
  Bytes joined_;
};

// Side-band records (forks, exits, names and mappings) have their own ring buffer, so that they can be read
// before the samples that depend on them, and are not lost in a flood of samples.
struct CpuRings {
  Cpu cpu;
  Ring samples;
  Ring side_band;
};

size_t page_size();

}  // namespace kreel::recorder
