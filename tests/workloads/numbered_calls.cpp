// numbered_calls COUNT PER_MILLISECOND [NAME]
// Makes COUNT calls of splice that fail. Each has its number, from 1, as `len`, and 32 bytes that do not
// compress in other arguments.
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cstdlib>
#include <random>

extern "C" [[gnu::noinline]] void make_numbered_call(long number, std::mt19937_64& random) {
  syscall(SYS_splice, -1, random(), random(), random(), number, random());
}

int main(int argc, char** argv) {
  if (argc < 3) return 2;
  if (argc > 3) prctl(PR_SET_NAME, argv[3]);
  std::mt19937_64 random;
  for (long number = 1; number <= atol(argv[1]); ++number) {
    make_numbered_call(number, random);
    if (number % atol(argv[2]) == 0) usleep(1000);
  }
}
