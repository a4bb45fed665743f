// Traces of any size and shape, for the benchmarks that no machine at hand could record.
#pragma once

#include <chrono>

#include "format/file/write/trace_writer.h"

namespace kreel::built {

struct Shape {
  uint64_t events = 1'000'000;
  uint32_t cpus = 64;
  uint32_t threads = 10'000;
  uint32_t stacks = 10'000;   // of a heap's allocations
  uint32_t sched_stacks = 0;  // of the scheduler's events; 0 for none
  uint32_t live = 100'000;    // a heap's objects, once it has filled
};

inline constexpr Time kStart{std::chrono::seconds(1000)};
inline constexpr uint64_t kKernelText = 0xffffffff81000000;

TraceInfo describe_machine(const Shape& shape);
std::vector<Task> make_threads(const Shape& shape);
std::array<uint64_t, 12> stack_numbered(uint64_t number);

// sched_switch and sched_waking.
void write_schedule(FrameSink& sink, const Shape& shape);
// kmalloc with stacks, and kfree.
void write_heap(FrameSink& sink, const Shape& shape);

}  // namespace kreel::built
