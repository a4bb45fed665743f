#include "analyzer/models/pairing/blind_spots.h"

#include <algorithm>

namespace kreel::analyzer {

void BlindSpots::watch(Replay& replay, std::vector<const EventType*> types, Replay::GapHandler on_gap) {
  std::erase(types, nullptr);
  const auto costs_any = [types = std::move(types)](const Gap& gap) {
    return gap.costs_events() &&
           std::ranges::any_of(types, [&](const EventType* type) { return gap.affects(type->id); });
  };
  watch_if(replay, costs_any, std::move(on_gap));
}

void BlindSpots::watch_if(Replay& replay, Test matters, Replay::GapHandler on_gap) {
  replay.on_gap(
      [this, matters = std::move(matters), on_gap = std::move(on_gap)](const Gap& gap) {
        if (!matters(gap)) return;
        if (on_gap) on_gap(gap);
        add(gap);
      },
      Standby::include);
}

std::vector<Cpu> BlindSpots::hidden_cpus(const Gap& gap, size_t count) {
  if (gap.cpu != Cpu::none) return raw(gap.cpu) < count ? std::vector{gap.cpu} : std::vector<Cpu>();
  std::vector<Cpu> cpus;
  for (uint32_t cpu = 0; cpu < count; ++cpu) cpus.push_back(Cpu{cpu});
  return cpus;
}

void BlindSpots::add(const Gap& gap) {
  if (gap.cpu != Cpu::none && raw(gap.cpu) >= on_cpu_.size()) on_cpu_.resize(raw(gap.cpu) + 1, Time::min());
  Time& until = gap.cpu == Cpu::none ? everywhere_ : on_cpu_[raw(gap.cpu)];
  until = std::max(until, gap.end);
  latest_ = std::max(latest_, gap.end);
  if (hides_machine(gap)) anywhere_ = std::max(anywhere_, gap.end);
}

}  // namespace kreel::analyzer
