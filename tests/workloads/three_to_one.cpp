// Spends 600 ms of CPU time in one function and 200 ms in another, then sleeps and prints for how many
// nanoseconds.
#include <sys/syscall.h>
#include <unistd.h>

#include <cstdio>
#include <ctime>

namespace {

long nanoseconds(clockid_t clock) {
  timespec now{};
  clock_gettime(clock, &now);
  return now.tv_sec * 1'000'000'000 + now.tv_nsec;
}

[[gnu::always_inline]] inline void spin(long milliseconds) {
  const long end = nanoseconds(CLOCK_THREAD_CPUTIME_ID) + milliseconds * 1'000'000;
  while (nanoseconds(CLOCK_THREAD_CPUTIME_ID) < end) {
    for (int i = 0; i < 1'000'000; ++i) asm volatile("");
  }
}

// The C library keeps no frame pointers, so a stack skips the function that calls it.
[[gnu::noinline]] void call_nanosleep() {
  const timespec length{0, 500'000'000};
  syscall(SYS_nanosleep, &length, nullptr);
}

}  // namespace

extern "C" {
[[gnu::noinline]] void spin_three_parts() { spin(600); }
[[gnu::noinline]] void spin_one_part() { spin(200); }
[[gnu::noinline]] void sleep_a_while() { call_nanosleep(); }
}

int main() {
  spin_three_parts();
  spin_one_part();
  const long start = nanoseconds(CLOCK_MONOTONIC);
  sleep_a_while();
  std::printf("%ld\n", nanoseconds(CLOCK_MONOTONIC) - start);
}
