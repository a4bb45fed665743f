// The meters of CPU time and of allocations, which go by stack traces.
#include <absl/container/flat_hash_map.h>

#include "analyzer/analyses/common/portable_names.h"
#include "analyzer/analyses/diff/meters.h"
#include "analyzer/analyses/leaks/leak_findings.h"
#include "analyzer/analyses/profile/profiler.h"
#include "analyzer/models/kernel/kernel_frames.h"
#include "analyzer/models/time/tally.h"
#include "analyzer/replay/missing_events.h"
#include "format/base/strings.h"
#include "format/base/utf8.h"

namespace kreel::analyzer {
namespace {

constexpr size_t kWidestCaller = 60;

using ByStack = absl::flat_hash_map<StackId, Figure>;

// Only one of two traces may have debug information, so inlined functions are left out.
CallStack real_frames(Replay& replay, StackId id) {
  CallStack stack = replay.name(id);
  std::erase_if(stack, [](const NamedFrame& frame) { return frame.is_inlined; });
  return stack;
}

// Adds up stacks by their innermost function, and remembers its callers.
class FunctionSums {
 public:
  void add(const CallStack& stack, const Figure& figure) {
    const std::string name = stack.empty() ? "[unknown]" : portable_name(stack.front());
    by_name_[name].merge(figure);
    by_name_[name].follows_switches = enables_interrupts(stack);
    if (!stack.empty())
      by_name_[name].module =
          portable_name(NamedFrame{.module = stack.front().module, .in_kernel = stack.front().in_kernel});
    if (stack.size() > 1 && stack[1].has_symbol)
      callers_[name][portable_name(stack[1])] += sum_of(figure.amount);
  }

  std::map<std::string, Figure> take() {
    for (const auto& [name, callers] : callers_) {
      const auto most = std::ranges::max_element(callers, {}, [](const auto& entry) { return entry.second; });
      if (most->second > sum_of(by_name_[name].amount) / 2)
        by_name_[name].detail = "under " + std::string(fit_to_width(most->first, kWidestCaller));
    }
    return std::move(by_name_);
  }

 private:
  std::map<std::string, Figure> by_name_;
  std::map<std::string, std::map<std::string, double>> callers_;
};

// The function that asked for the memory, and its next two callers.
std::string allocating_path(const CallStack& stack) {
  constexpr size_t kFrames = 3;
  const std::string site = leak_site({.stack = stack});
  auto frame = std::ranges::find(stack, site, &NamedFrame::name);
  std::vector<std::string> names;
  for (; frame != stack.end() && names.size() < kFrames; ++frame) names.push_back(portable_name(*frame));
  return names.empty() ? portable_name(site) : join(names, " < ");
}

}  // namespace

Meter meter_functions(Replay& replay, const Slicer& slicer) {
  const EventType* type = find_cpu_samples(replay.info());
  const auto period = type != nullptr ? sampling_period_of(*type) : std::nullopt;
  if (!period) throw MissingEvents(replay, "clock samples", "--preset profile -a");
  const double percent = 100 * std::chrono::duration<double>(*period).count();
  const std::shared_ptr profiler = make_profiler(replay, {});
  const auto stacks = std::make_shared<std::array<ByStack, 2>>();  // of tasks, and of idle CPUs
  replay.on(*type, {}, [=, &replay, &slicer](const Event& event) {
    if (!replay.selection().has(event) || !slicer.counts(*type, event.time)) return;
    (*stacks)[event.task->tid == Tid::idle ? 1 : 0][replay.stacks().keep(event.stack)].add(
        slicer.slice_of(event.time), percent);
  });
  return [=, &replay, &slicer](Measurements& all) {
    FunctionSums sums;
    for (const auto& [id, figure] : (*stacks)[0]) sums.add(real_frames(replay, id), figure);
    for (const auto& [id, figure] : (*stacks)[1]) {
      if (const CallStack stack = real_frames(replay, id); is_in_softirq(stack)) sums.add(stack, figure);
    }
    all.of(Subject::function) = {sums.take(), slicer.seconds(*type).value_or(BySlice{})};
    all.profile = profiler->profile();
    all.warnings.insert(all.warnings.end(), all.profile->warnings.begin(), all.profile->warnings.end());
  };
}

Meter meter_allocations(Replay& replay, const Slicer& slicer) {
  auto& tracker = replay.model<LeakTracker>(LeakOptions{});
  const EventType* first = find_memory_events(replay.info(), {}, {}).allocs.at(0).type;
  const auto stacks = std::make_shared<ByStack>();
  tracker.on_allocation([=, &slicer](const EventType& type, Time time, StackId stack, double bytes) {
    if (slicer.counts(type, time)) (*stacks)[stack].add(slicer.slice_of(time), bytes);
  });
  return [=, &replay, &slicer](Measurements& all) {
    Figures& figures = all.of(Subject::allocation);
    for (auto& [id, figure] : *stacks) {
      figure.unit = FigureUnit::bytes_per_second;
      figures.by_name[allocating_path(real_frames(replay, id))].merge(figure);
    }
    figures.base = slicer.seconds(*first).value_or(BySlice{});
  };
}

}  // namespace kreel::analyzer
