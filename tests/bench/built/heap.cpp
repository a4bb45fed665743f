// A heap that fills, and then frees a random object for each that it allocates.
#include <random>

#include "shape.h"

namespace kreel::built {
namespace {

constexpr uint64_t kFirstObject = 0xffff888100000000;
constexpr TypeId kAlloc{0}, kFree{1};

TraceInfo describe_heap(const Shape& shape) {
  TraceInfo info = describe_machine(shape);
  for (const std::string name : {"kmem:kmalloc", "kmem:kfree", "kmem:kmem_cache_free"}) {
    EventType type{.name = name, .selector = name};
    type.add_field({.name = "call_site", .c_type = "unsigned long"});
    type.add_field({.name = "ptr", .c_type = "const void *"});
    if (info.types.empty()) {
      type.add_field({.name = "bytes_alloc", .c_type = "size_t"});
      type.attributes.set("stack", "");
    }
    info.add_type(type);
  }
  return info;
}

}  // namespace

void write_heap(FrameSink& sink, const Shape& shape) {
  constexpr uint64_t kEventsInARound = 20'000;
  TraceWriter writer(sink, describe_heap(shape));
  const std::vector<Task> threads = make_threads(shape);
  std::minstd_rand random;
  Time now = kStart;
  uint64_t address = 0;
  for (uint64_t i = 0; i < shape.events; ++i) {
    const bool is_filling = i < shape.live, frees = !is_filling && (i - shape.live) % 2 == 0;
    if (is_filling || frees) address = kFirstObject + 256 * (is_filling ? i : random() % shape.live);
    const uint64_t site = random() % shape.stacks, thread = random() % shape.threads;
    const auto frames = stack_numbered(site);
    const std::array<uint64_t, 3> values{frees ? kKernelText : frames[0], address,
                                         uint64_t{32} << (site % 4)};
    now += Duration{500 + random() % 1000};
    const StackRef stack = frees ? StackRef::none : writer.intern(CallChain{.kernel = frames});
    const Cpu cpu{static_cast<uint32_t>(thread % shape.cpus)};
    writer.add({now, cpu, frees ? kFree : kAlloc, &threads[thread], stack, {values.data()}});
    if (i % kEventsInARound == 0) writer.advance(now);
  }
  writer.finish(now + Duration{1});
}

}  // namespace kreel::built
