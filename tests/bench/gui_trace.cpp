// Writes a trace of scheduler events on 64 CPUs with 10,000 threads: gui_trace EVENTS OUT.kreel
#include <fcntl.h>

#include <random>

#include "format/base/error.h"
#include "format/base/file.h"
#include "format/base/program.h"
#include "format/base/units.h"
#include "format/write/trace_writer.h"

namespace kreel {
namespace {

using namespace std::chrono_literals;

constexpr uint32_t kCpuCount = 64, kThreadCount = 10'000, kThreadsInAProcess = 25;
constexpr Time kStart{1000s};
constexpr Duration kRound = 10ms;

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
  explicit Machine(FrameSink& sink) : writer_(sink, describe()) {
    for (uint32_t i = 0; i < kThreadCount; ++i) {
      const auto tid = static_cast<int32_t>(1000 + i),
                 pid = tid - static_cast<int32_t>(i % kThreadsInAProcess);
      threads_.push_back(
          {Pid{pid}, Tid{tid}, {}, Comm((pid == tid ? "server-" : "worker-") + std::to_string(i))});
    }
  }

  void run(uint64_t events) {
    Time end = kStart;
    while (written_ < events) {
      end += kRound;
      for (uint32_t cpu = 0; cpu < kCpuCount; ++cpu) {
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

  static TraceInfo describe() {
    TraceInfo info{.writer = "gui_trace", .host = "built", .architecture = "x86_64", .start = kStart};
    for (uint32_t cpu = 0; cpu < kCpuCount; ++cpu) info.cpus.push_back(Cpu{cpu});
    info.add_type(scheduler_type("sched:sched_switch",
                                 {"prev_comm", "prev_pid", "prev_state", "next_comm", "next_pid"}));
    info.add_type(scheduler_type("sched:sched_waking", {"comm", "pid", "target_cpu"}));
    return info;
  }

  void step(uint32_t number) {
    CpuState& cpu = cpus_[number];
    const Task& current = cpu.running != nullptr ? *cpu.running : idle_;
    const Task* chosen =
        &threads_[number + kCpuCount * (random_() % ((kThreadCount - number + kCpuCount - 1) / kCpuCount))];
    const bool rests = cpu.running != nullptr && (chosen == cpu.running || random_() % 4 == 0);
    const bool wakes = cpu.woken == nullptr && !rests;
    const Task& other = wakes ? *chosen : cpu.woken != nullptr ? *cpu.woken : idle_;
    const auto id = [](const Task& task) { return static_cast<uint64_t>(raw(task.tid)); };
    const std::array names{current.comm.view(), other.comm.view()};
    const uint64_t leaves_as = cpu.running == nullptr ? 0 : random_() % 16 == 0 ? 2 : 1;
    const auto values = wakes ? std::array<uint64_t, 5>{1, id(other), number}
                              : std::array<uint64_t, 5>{0, id(current), leaves_as, 1, id(other)};
    writer_.add({cpu.next,
                 Cpu{number},
                 TypeId{wakes ? 1U : 0U},
                 &current,
                 StackRef::none,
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
  std::array<CpuState, kCpuCount> cpus_;
  uint64_t written_ = 0;
};

int write_trace(std::span<const std::string> arguments) {
  if (arguments.size() != 2) throw UsageError("usage: gui_trace EVENTS OUT.kreel");
  const uint64_t events = parse_count(arguments[0]);
  const UniqueFd file = open_file(arguments[1], O_WRONLY | O_CREAT | O_TRUNC);
  DescriptorSink sink(file.get(), arguments[1]);
  Machine(sink).run(events);
  return 0;
}

}  // namespace
}  // namespace kreel

int main(int argc, char** argv) { return kreel::run_program("gui_trace", argc, argv, kreel::write_trace); }
