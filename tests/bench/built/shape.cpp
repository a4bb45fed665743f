#include "shape.h"

namespace kreel::built {

TraceInfo describe_machine(const Shape& shape) {
  TraceInfo info{.writer = "built_trace", .host = "built", .architecture = "x86_64", .start = kStart};
  for (uint32_t cpu = 0; cpu < shape.cpus; ++cpu) info.cpus.push_back(Cpu{cpu});
  return info;
}

// The digits of its number choose the inner frames, so stacks share their callers as real ones do.
std::array<uint64_t, 12> stack_numbered(uint64_t number) {
  std::array<uint64_t, 12> frames{};
  for (size_t depth = 0; depth < frames.size(); ++depth, number /= 8)
    frames[depth] = kKernelText + (depth * 8 + number % 8) * 256;
  return frames;
}

std::vector<Task> make_threads(const Shape& shape) {
  constexpr uint32_t kThreadsInAProcess = 25;
  std::vector<Task> threads;
  for (uint32_t i = 0; i < shape.threads; ++i) {
    const auto tid = static_cast<int32_t>(1000 + i), pid = tid - static_cast<int32_t>(i % kThreadsInAProcess);
    threads.push_back(
        {Pid{pid}, Tid{tid}, {}, Comm((pid == tid ? "server-" : "worker-") + std::to_string(i))});
  }
  return threads;
}

}  // namespace kreel::built
