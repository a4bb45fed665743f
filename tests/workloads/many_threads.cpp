// many_threads COUNT: starts that many threads that sleep for good, prints "ready", and waits to be killed.
#include <pthread.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>

namespace {

void* sleep_for_good(void* /*unused*/) {
  for (;;) pause();
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 2) return 2;
  pthread_attr_t small{};
  pthread_attr_init(&small);
  pthread_attr_setstacksize(&small, 128 << 10);
  for (long count = std::atol(argv[1]); count > 0; --count) {
    pthread_t thread{};
    if (pthread_create(&thread, &small, sleep_for_good, nullptr) != 0) return 1;
  }
  std::puts("ready");
  std::fflush(stdout);
  sleep_for_good(nullptr);
}
