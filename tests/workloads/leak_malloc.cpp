// Leaks known amounts through each of the C library's allocators, among uses that leak nothing.
#include <malloc.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <thread>

namespace {

// Keeps the compiler from removing an allocation.
void* volatile last;

void* keep(void* object) {
  last = object;
  return object;
}

}  // namespace

extern "C" {

[[gnu::noinline]] void leak_by_malloc() {
  for (int i = 0; i < 137; ++i) keep(std::malloc(200));
}

[[gnu::noinline]] void leak_by_calloc() {
  for (int i = 0; i < 11; ++i) keep(std::calloc(7, 30));
}

// Each object ends with 5,000 bytes, as the last call fails.
[[gnu::noinline]] void leak_by_realloc() {
  volatile size_t too_much = PTRDIFF_MAX;
  for (int i = 0; i < 13; ++i) {
    keep(std::realloc(keep(nullptr), 10));
    keep(std::realloc(last, 5000));
    keep(std::realloc(last, too_much));
  }
}

// With a small alignment, these call malloc.
[[gnu::noinline]] void leak_by_memalign() {
  for (int i = 0; i < 5; ++i) {
    keep(memalign(256, 512));
    keep(memalign(8, 512));
    keep(aligned_alloc(64, 512));
    keep(valloc(512));
  }
}

[[gnu::noinline]] void decoy_freed() {
  for (size_t i = 1; i <= 100; ++i) {
    std::free(keep(std::malloc(i)));
    std::free(keep(std::calloc(i, 8)));
    std::free(keep(std::realloc(keep(std::malloc(i)), 100 * i)));
    keep(std::realloc(keep(std::malloc(i)), 0));
    std::free(keep(strdup("text")));
    void* aligned = nullptr;
    if (posix_memalign(&aligned, 128, i) == 0) std::free(keep(aligned));
  }
}

[[gnu::noinline]] void* decoy_freed_by_a_thread() { return keep(std::malloc(3000)); }

[[gnu::noinline]] void held_by_a_child() {
  for (int i = 0; i < 9; ++i) keep(std::malloc(200));
}
}

int main() {
  // The child is given the same addresses that its parent gets next.
  if (fork() == 0) {
    held_by_a_child();
    _exit(0);
  }
  wait(nullptr);
  leak_by_malloc();
  leak_by_calloc();
  leak_by_realloc();
  leak_by_memalign();
  decoy_freed();
  std::thread(std::free, decoy_freed_by_a_thread()).join();
}
