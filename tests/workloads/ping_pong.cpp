// Two threads on one CPU pass a byte to and fro until they are killed: as many context switches as can be.
#include <sched.h>
#include <unistd.h>

#include <array>
#include <thread>

namespace {

void pass_on(int from, int to) {
  for (char byte = 0; read(from, &byte, 1) == 1 && write(to, &byte, 1) == 1;) {
  }
}

}  // namespace

int main() {
  cpu_set_t one{};
  CPU_SET(static_cast<size_t>(sched_getcpu()), &one);
  std::array<int, 2> there{}, back{};
  if (sched_setaffinity(0, sizeof one, &one) != 0 || pipe(there.data()) != 0 || pipe(back.data()) != 0 ||
      write(there[1], "x", 1) != 1) {
    return 1;
  }
  const std::jthread other(pass_on, there[0], back[1]);
  pass_on(back[0], there[1]);
}
