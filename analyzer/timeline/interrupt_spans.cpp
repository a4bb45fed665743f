#include "analyzer/timeline/interrupt_spans.h"

#include <algorithm>
#include <array>

#include "analyzer/sched/sched_events.h"

namespace kreel::timeline {
namespace {

class Pairing {
 public:
  explicit Pairing(std::function<void(const InterruptSpan&)> handler) : handler_(std::move(handler)) {}

  void enter(const Event& event, bool is_soft) {
    if (event.cpu == Cpu::none) return;
    CpuState& cpu = state_of(event.cpu);
    cpu.open[is_soft].reset();
    if (event.time > std::max(cpu.blind_until, blind_until_))
      cpu.open[is_soft] = {event.cpu, event.time, event.time, event.type->id, is_soft};
  }

  void leave(const Event& event, TypeId entry, bool is_soft) {
    if (event.cpu == Cpu::none) return;
    auto span = std::exchange(state_of(event.cpu).open[is_soft], std::nullopt);
    if (!span || span->entry != entry) return;
    span->end = event.time;
    handler_(*span);
  }

  void cut(const Gap& gap) {
    if (gap.cpu == Cpu::none) {
      blind_until_ = std::max(blind_until_, gap.end);
      for (CpuState& cpu : cpus_) cpu.open = {};
    } else {
      CpuState& cpu = state_of(gap.cpu);
      cpu = {.blind_until = std::max(cpu.blind_until, gap.end)};
    }
  }

 private:
  struct CpuState {
    std::array<std::optional<InterruptSpan>, 2> open;
    Time blind_until = Time::min();
  };

  CpuState& state_of(Cpu cpu) {
    if (raw(cpu) >= cpus_.size()) cpus_.resize(size_t{raw(cpu)} + 1);
    return cpus_[raw(cpu)];
  }

  std::function<void(const InterruptSpan&)> handler_;
  std::vector<CpuState> cpus_;
  Time blind_until_ = Time::min();
};

}  // namespace

std::vector<TypeId> on_interrupt_spans(Replay& replay, std::function<void(const InterruptSpan&)> handler) {
  constexpr std::string_view kEntry = "_entry";
  const auto pairing = std::make_shared<Pairing>(std::move(handler));
  std::vector<TypeId> taken;
  for (const EventType& entry : replay.info().types) {
    const std::string& name = entry.name;
    const bool is_soft = name == "irq:softirq_entry";
    const bool is_hard =
        name == "irq:irq_handler_entry" || (name.starts_with("irq_vectors:") && name.ends_with(kEntry));
    if ((!is_soft && !is_hard) || find_unfiltered(replay.info(), name) != &entry) continue;
    const EventType* exit =
        find_unfiltered(replay.info(), name.substr(0, name.size() - kEntry.size()) + "_exit");
    if (exit == nullptr) continue;
    replay.on(entry, [=](const Event& event) { pairing->enter(event, is_soft); });
    replay.on(*exit, [=, id = entry.id](const Event& event) { pairing->leave(event, id, is_soft); });
    taken.insert(taken.end(), {entry.id, exit->id});
  }
  replay.on_gap([=](const Gap& gap) {
    if (std::ranges::any_of(taken, [&](TypeId type) { return gap.affects(type); })) pairing->cut(gap);
  });
  return taken;
}

}  // namespace kreel::timeline
