#include "analyzer/query/arrow/batch_memory.h"

#include <sys/mman.h>

#include <cstdint>
#include <new>

namespace kreel::analyzer {
namespace {

constexpr size_t kPage = 4096, kHugePage = size_t{2} << 20;

}  // namespace

BatchMemory::BatchMemory(size_t capacity, size_t expected)
    : size_(capacity + kHugePage),
      mapping_(::mmap(nullptr, size_, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1,
                      0)) {
  if (mapping_ == MAP_FAILED) throw std::bad_alloc();
  start_ = static_cast<char*>(mapping_) + -reinterpret_cast<uintptr_t>(mapping_) % kHugePage;
  ::madvise(start_, expected / kHugePage * kHugePage, MADV_HUGEPAGE);
  for (size_t offset = 0; offset < expected; offset += kPage) start_[offset] = 0;
}

BatchMemory::~BatchMemory() { ::munmap(mapping_, size_); }

}  // namespace kreel::analyzer
