// The first input of the target `program`: a library with branches, a store, and a jump through its own
// linkage table.
#include <cstddef>

extern "C" {

void* take_pages(size_t size);

void* small_malloc(size_t size) { return size == 0 ? nullptr : take_pages(size); }

void* small_calloc(size_t count, size_t size) { return small_malloc(count * size); }

int small_memalign(void** result, size_t alignment, size_t size) {
  void* block = small_malloc(size + alignment);
  if (block == nullptr) return 1;
  *result = block;
  return 0;
}
}
