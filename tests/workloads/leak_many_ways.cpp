// Leaks known amounts through C++'s allocators and by mapping memory, over about two seconds.
#include <sys/mman.h>
#include <unistd.h>

#include <cstdlib>
#include <cstring>
#include <new>
#include <vector>

namespace {

constexpr size_t kPageBytes = 4096;

// Keeps the compiler from removing an allocation.
void* volatile last;
const char* volatile text = "thirty-one letters and blanks..";

struct alignas(256) Aligned {
  char bytes[768];
};

[[gnu::always_inline]] inline char* map_pages(size_t pages, int protection) {
  return static_cast<char*>(
      mmap(nullptr, pages * kPageBytes, protection, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
}

}  // namespace

extern "C" {

[[gnu::noinline]] void leak_by_new() { last = new char[1000]; }
[[gnu::noinline]] void leak_by_large_new() { last = new char[300'000]; }
[[gnu::noinline]] void leak_by_aligned_new() { last = new Aligned; }
[[gnu::noinline]] void leak_by_nothrow_new() { last = new (std::nothrow) char[200]; }
[[gnu::noinline]] void leak_by_strdup() { last = strdup(text); }

[[gnu::noinline]] void leak_by_posix_memalign() {
  void* object = nullptr;
  if (posix_memalign(&object, 128, 640) == 0) last = object;
}

// Two of the five pages are left.
[[gnu::noinline]] void leak_by_mmap() { munmap(map_pages(5, PROT_READ) + kPageBytes, 3 * kPageBytes); }

[[gnu::noinline]] void leak_by_mremap() {
  static size_t pages = 1;
  static void* area = map_pages(1, PROT_READ);
  area = mremap(area, pages * kPageBytes, (pages + 3) * kPageBytes, MREMAP_MAYMOVE);
  pages += 3;
}

[[gnu::noinline]] void leak_by_sbrk() { last = sbrk(kPageBytes); }

[[gnu::noinline]] void grow_by_realloc() {
  static size_t bytes = 0;
  static void* buffer = nullptr;
  buffer = std::realloc(buffer, bytes += 20'000);
}

// Its capacity ends at 4 MiB.
[[gnu::noinline]] void grow_a_vector() {
  static auto* const numbers = new std::vector<long>;
  for (int i = 0; i < 2200; ++i) numbers->push_back(i);
}

[[gnu::noinline]] void decoy_freed() {
  auto* volatile array = new char[1000];
  delete[] array;
  auto* volatile aligned = new Aligned;
  delete aligned;
  auto* volatile number = new long;
  delete number;
  munmap(map_pages(2, PROT_READ), 2 * kPageBytes);
  last = map_pages(100, PROT_NONE);
}

[[gnu::noinline]] bool decoy_too_large() {
  volatile size_t too_much = size_t{1} << 60;
  try {
    last = new char[too_much];
  } catch (const std::bad_alloc&) {
    return true;
  }
  return false;
}
}

// With an argument, it also catches a bad_alloc.
int main(int count, char** /*arguments*/) {
  for (int round = 0; round < 120; ++round, usleep(15'000)) {
    for (void (*volatile step)() : {leak_by_new, leak_by_large_new, leak_by_aligned_new, leak_by_nothrow_new,
                                    leak_by_strdup, leak_by_posix_memalign, leak_by_mmap, leak_by_mremap,
                                    leak_by_sbrk, grow_by_realloc, grow_a_vector, decoy_freed})
      step();
  }
  return count > 1 && !decoy_too_large() ? 1 : 0;
}
