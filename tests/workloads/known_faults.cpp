// known_faults PAGES SLEEPS: faults on that many new pages, all in touch_pages, and sleeps that many times.
#include <sys/mman.h>
#include <unistd.h>

#include <cstdlib>

extern "C" [[gnu::noinline]] void touch_pages(volatile char* memory, long pages, long page_size) {
  for (long page = 0; page < pages; ++page) memory[page * page_size] = 1;
}

int main(int argc, char** argv) {
  if (argc != 3) return 2;
  const long pages = std::atol(argv[1]), page_size = sysconf(_SC_PAGESIZE);
  const size_t size = (pages + 1) * page_size;
  void* memory = mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (memory == MAP_FAILED) return 1;
  madvise(memory, size, MADV_NOHUGEPAGE);
  touch_pages(static_cast<char*>(memory), pages, page_size);
  for (long sleeps = std::atol(argv[2]); sleeps > 0; --sleeps) usleep(1000);
}
