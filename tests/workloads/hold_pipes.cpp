// Opens 400 pipes over one second, and holds them until it is killed.
#include <unistd.h>

#include <cstdio>

int main() {
  constexpr int kPipes = 400;
  for (int i = 0; i < kPipes; ++i) {
    int ends[2];
    if (pipe(ends) != 0) {
      std::perror("pipe");
      return 1;
    }
    usleep(1'000'000 / kPipes);
  }
  pause();
}
