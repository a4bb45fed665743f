// page_server DEVICE ROUNDS: two threads serve requests until it is killed. Each request is parsed, reads a
// page from the device, and checksums it ROUNDS times. The guest's scenario `diff` changes one of those at a
// time.
#include <fcntl.h>
#include <unistd.h>

#include <array>
#include <cstdio>
#include <string>
#include <thread>

namespace {

constexpr int kSteps = 150'000;

extern "C" [[gnu::noinline]] void parse_request() {
  for (int i = 0; i < 2 * kSteps; ++i) asm volatile("");
}

extern "C" [[gnu::noinline]] void checksum_page(int rounds) {
  for (int i = 0; i < rounds * kSteps; ++i) asm volatile("");
}

void serve(int device, int rounds) {
  alignas(4096) std::array<char, 4096> page{};
  for (off_t number = 0; pread(device, page.data(), page.size(), number % 4096 * 4096) > 0; ++number) {
    parse_request();
    checksum_page(rounds);
    usleep(4000);
  }
  perror("page_server");
  _exit(1);
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 3) return 2;
  const int device = open(argv[1], O_RDONLY | O_DIRECT), rounds = std::stoi(argv[2]);
  std::thread(serve, device, rounds).detach();
  serve(device, rounds);
}
