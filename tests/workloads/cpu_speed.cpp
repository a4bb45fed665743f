// cpu_speed CPU...
//
// Times a few microseconds of arithmetic on each of these CPUs, 200 times a second. For each line of input,
// it prints the mean speed since the previous line, in no particular unit. It ends with its input.
//
// A virtual CPU slows down by a third whenever the host uses the other half of its core. The arithmetic shows
// that. It needs neither memory nor the kernel, so a recorder cannot slow it down.
#include <sched.h>

#include <algorithm>
#include <chrono>
#include <cstdlib>
#include <iostream>
#include <mutex>
#include <numeric>
#include <string>
#include <thread>
#include <vector>

namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

std::mutex mutex;
std::vector<double> speeds;

double measure_speed() {
  const Clock::time_point began = Clock::now();
  for (uint64_t i = 0, a = 0, b = 0, c = 0, d = 0, e = 0, f = 0; i < 3000; ++i) {
    a += i, b ^= i, c -= i, d += i, e ^= i, f |= i;
    asm volatile("" : "+r"(a), "+r"(b), "+r"(c), "+r"(d), "+r"(e), "+r"(f));
  }
  return 1.0s / (Clock::now() - began);
}

[[noreturn]] void watch(size_t cpu) {
  cpu_set_t one{};
  CPU_SET(cpu, &one);
  const sched_param priority{2};
  if (sched_setaffinity(0, sizeof one, &one) != 0 || sched_setscheduler(0, SCHED_FIFO, &priority) != 0) {
    std::cerr << "cpu_speed: cannot run at real-time priority on CPU " << cpu << '\n';
    std::_Exit(1);
  }
  for (;;) {
    std::this_thread::sleep_for(5ms);
    const double speed = measure_speed();
    const std::scoped_lock lock(mutex);
    speeds.push_back(speed);
  }
}

}  // namespace

int main(int argc, char** argv) {
  for (int i = 1; i < argc; ++i) std::thread(watch, std::stoul(argv[i])).detach();
  for (std::string line; std::getline(std::cin, line);) {
    const std::scoped_lock lock(mutex);
    // The slowest were interrupted, perhaps by a recorder.
    std::ranges::sort(speeds, std::greater{});
    speeds.resize(speeds.size() - speeds.size() / 20);
    std::cout << std::reduce(speeds.begin(), speeds.end()) / static_cast<double>(speeds.size()) << '\n'
              << std::flush;
    speeds.clear();
  }
  std::_Exit(0);
}
