#pragma once

#include <cstddef>

namespace kreel::analyzer {

// Zeroed memory for the columns of one batch. Most of the time to fill a large table would go on page faults,
// so it is one mapping that can have huge pages, and can be faulted in beforehand on another thread.
class BatchMemory {
 public:
  // The first `expected` bytes are faulted in. Throws std::bad_alloc.
  BatchMemory(size_t capacity, size_t expected);
  BatchMemory(const BatchMemory&) = delete;
  BatchMemory& operator=(const BatchMemory&) = delete;
  ~BatchMemory();

  // `bytes` is a multiple of 64, and all that is taken must fit the capacity.
  void* take(size_t bytes) { return start_ + (used_ += bytes) - bytes; }
  size_t used() const { return used_; }

 private:
  size_t size_;
  void* mapping_;
  char* start_;
  size_t used_ = 0;
};

}  // namespace kreel::analyzer
