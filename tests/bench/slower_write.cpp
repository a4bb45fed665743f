// For LD_PRELOAD. It plants a slower function in a server: each reply is first checksummed.
#include <dlfcn.h>
#include <sys/types.h>

extern "C" {

[[gnu::noinline]] void planted_checksum() {
  for (int i = 0; i < 3000; ++i) asm volatile("");
}

ssize_t write(int fd, const void* bytes, size_t size) {
  static const auto next = reinterpret_cast<decltype(&write)>(dlsym(RTLD_NEXT, "write"));
  planted_checksum();
  return next(fd, bytes, size);
}
}
