#include <random>

#include "shape.h"

namespace kreel::built {
namespace {

constexpr Duration kRound = std::chrono::milliseconds(10);

EventType scheduler_type(std::string name, std::initializer_list<std::string> fields) {
  EventType type{.name = name, .selector = name};
  for (const std::string& field : fields) {
    const bool is_text = field.ends_with("comm");
    type.add_field({.name = field,
                    .c_type = is_text ? "char[16]" : "int",
                    .kind = is_text ? FieldKind::string : FieldKind::integer,
                    .element_size = static_cast<uint8_t>(is_text ? 1 : 4),
                    .is_signed = !is_text});
  }
  return type;
}

// Each CPU has its own threads. It wakes one, runs it, and now and then goes idle.
class Machine {
 public:
  Machine(FrameSink& sink, const Shape& shape)
      : writer_(sink, describe(shape)),
        threads_(make_threads(shape)),
        cpus_(shape.cpus),
        stacks_(shape.sched_stacks) {}

  void run(uint64_t events) {
    Time end = kStart;
    while (written_ < events) {
      end += kRound;
      for (uint32_t cpu = 0; cpu < cpus_.size(); ++cpu) {
        while (cpus_[cpu].next < end && written_ < events) step(cpu);
      }
      writer_.advance(end);
    }
    writer_.finish(end);
  }

 private:
  struct CpuState {
    Time next = kStart;
    const Task* running = nullptr;
    const Task* woken = nullptr;
  };

  static TraceInfo describe(const Shape& shape) {
    TraceInfo info = describe_machine(shape);
    info.add_type(scheduler_type("sched:sched_switch",
                                 {"prev_comm", "prev_pid", "prev_state", "next_comm", "next_pid"}));
    info.add_type(scheduler_type("sched:sched_waking", {"comm", "pid", "target_cpu"}));
    for (EventType& type : info.types) {
      if (shape.sched_stacks > 0) type.attributes.set("stack", "");
    }
    return info;
  }

  void step(uint32_t number) {
    CpuState& cpu = cpus_[number];
    const Task& current = cpu.running != nullptr ? *cpu.running : idle_;
    const Task* chosen =
        &threads_[number + cpus_.size() *
                               (random_() % ((threads_.size() - number + cpus_.size() - 1) / cpus_.size()))];
    const bool rests = cpu.running != nullptr && (chosen == cpu.running || random_() % 4 == 0);
    const bool wakes = cpu.woken == nullptr && !rests;
    const Task& other = wakes ? *chosen : cpu.woken != nullptr ? *cpu.woken : idle_;
    const auto id = [](const Task& task) { return static_cast<uint64_t>(raw(task.tid)); };
    const std::array names{current.comm.view(), other.comm.view()};
    const uint64_t leaves_as = cpu.running == nullptr ? 0 : random_() % 16 == 0 ? 2 : 1;
    const auto values = wakes ? std::array<uint64_t, 5>{1, id(other), number}
                              : std::array<uint64_t, 5>{0, id(current), leaves_as, 1, id(other)};
    // A thread of a server sleeps and wakes others in a few places of its own.
    constexpr uint64_t kPlaces = 4;
    const auto frames =
        stack_numbered(stacks_ > 0 ? (id(current) * kPlaces + random_() % kPlaces) % stacks_ : 0);
    writer_.add({cpu.next,
                 Cpu{number},
                 TypeId{wakes ? 1U : 0U},
                 &current,
                 stacks_ > 0 ? writer_.intern(CallChain{.kernel = frames}) : StackRef::none,
                 {values.data(), names.data()}});
    ++written_;
    if (!wakes) cpu.running = cpu.woken;
    cpu.woken = wakes ? chosen : nullptr;
    cpu.next += Duration{1000 + random_() % (wakes ? 20'000 : 160'000)};
  }

  TraceWriter writer_;
  std::minstd_rand random_;
  std::vector<Task> threads_;
  Task idle_{Pid{0}, Tid::idle, {}, Comm("swapper")};
  std::vector<CpuState> cpus_;
  const uint32_t stacks_;
  uint64_t written_ = 0;
};

}  // namespace

void write_schedule(FrameSink& sink, const Shape& shape) { Machine(sink, shape).run(shape.events); }

}  // namespace kreel::built
