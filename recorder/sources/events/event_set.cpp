#include "recorder/sources/events/event_set.h"

#include <fmt/core.h>
#include <signal.h>

#include <algorithm>

#include "format/base/contains.h"
#include "format/recording/selectors/filter.h"
#include "format/recording/selectors/filter_text.h"
#include "recorder/log/messages.h"
#include "recorder/machine/host.h"
#include "recorder/sources/events/own_activity.h"
#include "recorder/sources/events/refusal.h"

namespace kreel::recorder {
namespace {

// Whether the kernel supports the attribute that `change` sets.
template <typename Change>
bool is_supported(Change change) {
  perf_event_attr attr = dummy_attr();
  change(attr);
  return try_event(attr) == 0;
}

PlannedEvent plan_side_band(std::span<const PlannedEvent> events, const Target& target) {
  // With no events to sample, task names are not needed, and watching all tasks would need privilege.
  const bool is_wide = (!target.follows_threads() && !events.empty()) ||
                       std::ranges::any_of(events, [](auto& event) { return event.type.whole_machine; });
  PlannedEvent plan{.type = {.id = TypeId{static_cast<uint32_t>(events.size())},
                             .name = is_wide ? "the whole machine" : "the target",
                             .whole_machine = is_wide},
                    .attr = dummy_attr(),
                    .use = EventUse::side_band};
  plan.attr.task = 1;
  plan.attr.comm = 1;
  plan.attr.comm_exec = 1;
  // Even without stacks, the mappings after an exec show that the task is alive and whether it is 32-bit.
  plan.attr.mmap = plan.attr.mmap2 = !events.empty();
  if (std::ranges::any_of(events, &PlannedEvent::has_locations))
    plan.attr.ksymbol = is_supported([](perf_event_attr& attr) { attr.ksymbol = 1; });
  return plan;
}

void set_filter(PerfEvent& event, const EventType& type, const std::string& own_filter) {
  const std::string filter = join_filters(filter_for_kernel(type.filter, type), own_filter);
  if (filter.empty()) return;
  try {
    event.set_filter(filter);
  } catch (const SystemError& error) {
    // SampleLane drops the recorder's own samples too, so retry without that part of the filter.
    if (!own_filter.empty()) return set_filter(event, type, "");
    throw UsageError(
        fmt::format("this kernel does not accept the filter '{}' for {}", type.filter, type.name));
  }
}

}  // namespace

EventSet::EventSet(std::span<const PlannedEvent> events, const Target& target,
                   std::span<const CpuRings> rings, const std::optional<PlannedEvent>& task_event)
    : events_(events),
      target_(target),
      rings_(rings),
      counts_losses_(is_supported([](perf_event_attr& attr) { attr.read_format = PERF_FORMAT_LOST; })),
      side_band_(plan_side_band(events, target)),
      plans_{&side_band_},
      own_filter_(own_activity_filter()),
      slots_(rings.size()) {
  for (uint8_t use = 0; use < kEventUses; ++use)
    is_off_[use] = is_closed_[use] = is_for_bursts(EventUse{use});
  if (task_event) {
    task_event_ = task_event;
    task_event_->type.id = side_band_.type.id;
    plans_.push_back(&*task_event_);
  }
  for (const PlannedEvent& event : events) plans_.push_back(&event);
  if (target.follows_threads()) open_threads();
  for (size_t slot = 0; slot < slots_.size(); ++slot) {
    slots_[slot].lost_by_closed.resize(events.size() + 1);
    open_cpu(slot);
  }
}

bool EventSet::is_tied_to_threads(const PlannedEvent& event) const {
  return target_.follows_threads() && !event.type.whole_machine;
}

// Returns nothing if the thread or the CPU has gone, or the event does not belong on this CPU.
std::optional<EventSet::Open> EventSet::open(const PlannedEvent& plan, size_t slot,
                                             std::optional<Target::Thread> thread) const {
  const CpuRings& rings = rings_[slot];
  if (!is_side_band(plan) && !plan.type.whole_machine && !target_.includes(rings.cpu)) return std::nullopt;
  if (!plan.cpus.empty() && !std::ranges::binary_search(plan.cpus, rings.cpu)) return std::nullopt;
  perf_event_attr attr = plan.attr;
  attr.read_format = counts_losses_ ? PERF_FORMAT_LOST : 0;
  attr.inherit = thread && thread->inherit;
  attr.enable_on_exec = thread && target_.is_command;
  const PerfPlace place{rings.cpu, thread ? thread->tid : Tid::unknown,
                        plan.type.whole_machine ? -1 : target_.cgroup.get()};
  try {
    PerfEvent event(attr, place);
    if (plan.attr.type == PERF_TYPE_TRACEPOINT)
      set_filter(event, plan.type, thread || plan.in_recorder ? "" : own_filter_);
    event.write_into((is_side_band(plan) ? rings.side_band : rings.samples).descriptor());
    if (plan.on_open) plan.on_open(rings.cpu, event.descriptor());
    return Open{std::move(event), &plan};
  } catch (const SystemError& error) {
    const bool is_offline = error.code() == ENODEV &&
                            (is_side_band(plan) || !std::ranges::binary_search(online_cpus(), rings.cpu));
    if (error.code() == ESRCH || is_offline) return std::nullopt;
    if (error.code() == ENOENT && place.cgroup >= 0 && try_event(attr) == 0) {
      throw Error(
          "this kernel attaches perf events to cgroups only once some controller is in use; enable one, as "
          "with 'echo +pids > /sys/fs/cgroup/cgroup.subtree_control'");
    }
    if (error.code() == EACCES && thread && kill(raw(thread->tid), 0) != 0 && errno == EPERM) {
      throw Error(fmt::format(
          "cannot record task {}: no permission, as it is another user's. Run as that user or as root",
          raw(thread->tid)));
    }
    throw explain_refusal(plan.type.name, attr, error.code());
  }
}

bool EventSet::open_cpu(size_t index) {
  Slot& slot = slots_[index];
  slot.generation = cpu_generation(rings_[index].cpu);
  if (slot.generation == 0 || !has_cpu_events()) return false;
  for (const PlannedEvent* plan : plans_) {
    if (is_tied_to_threads(*plan) || is_closed_[raw(plan->use)]) continue;
    if (auto opened = open(*plan, index, std::nullopt)) slot.of_cpu.push_back(std::move(*opened));
    if (!slot.of_cpu.empty()) continue;
    // The CPU is in the middle of coming online or going offline.
    slot.generation = 0;
    return false;
  }
  return true;
}

void EventSet::open_threads() {
  const auto open_everywhere = [&](const PlannedEvent& plan, Target::Thread thread) {
    for (size_t slot = 0; slot < slots_.size() && is_tied_to_threads(plan); ++slot) {
      if (auto one = open(plan, slot, thread)) slots_[slot].of_threads.push_back(std::move(*one));
    }
  };
  may_lack_threads_ = !target_.attach([&](std::span<const Target::Thread> threads) {
    for (Slot& slot : slots_) slot.of_threads.clear();
    for (const Target::Thread thread : threads) {
      for (const PlannedEvent* plan : plans_) open_everywhere(*plan, thread);
    }
  });
}

template <typename Visit>
void EventSet::for_each_open(Visit visit) {
  for (Slot& slot : slots_) {
    for (Open& open : slot.of_cpu) visit(open);
    for (Open& open : slot.of_threads) visit(open);
  }
}

std::vector<SampleId> EventSet::sample_ids(size_t slot) const {
  std::vector<SampleId> ids;
  for (const auto* list : {&slots_[slot].of_cpu, &slots_[slot].of_threads}) {
    for (const Open& open : *list) {
      if (!is_side_band(*open.plan)) ids.push_back({open.event.id(), open.plan->type.id});
    }
  }
  return ids;
}

void EventSet::enable_side_band() {
  for_each_open([&](Open& open) {
    if (is_side_band(*open.plan) && !waits_for_exec(*open.plan)) open.event.enable();
  });
}

void EventSet::start() {
  is_enabled_ = true;
  for_each_open([&](Open& open) {
    if (!is_side_band(*open.plan) && should_run(*open.plan) && !waits_for_exec(*open.plan))
      open.event.enable();
  });
}

void EventSet::set_enabled(bool enabled) {
  is_enabled_ = enabled;
  for_each_open([&](Open& open) {
    if (!is_side_band(*open.plan)) should_run(*open.plan) ? open.event.enable() : open.event.disable();
  });
}

void EventSet::turn_off(EventUse use, std::span<const size_t> silent_slots) {
  is_off_[raw(use)] = true;
  for (size_t slot = 0; slot < slots_.size(); ++slot) {
    if (is_one_of(slot, silent_slots)) continue;
    for (auto* list : {&slots_[slot].of_cpu, &slots_[slot].of_threads}) {
      for (Open& open : *list) {
        if (open.plan->use == use) open.event.disable();
      }
    }
  }
  // The kernel waits for tens of milliseconds to close each type. An event of a thread must stay open in any
  // case, or the thread's children would not inherit it.
  constexpr ptrdiff_t kMostTypesToClose = 16;
  const ptrdiff_t types = std::ranges::count(events_, use, &PlannedEvent::use);
  if (silent_slots.empty() && types > 0 && types <= kMostTypesToClose) close(use);
}

void EventSet::close(EventUse use) {
  is_closed_[raw(use)] = true;
  for (Slot& slot : slots_) {
    std::vector<Open> closing;
    for (Open& open : std::exchange(slot.of_cpu, {}))
      (open.plan->use == use ? closing : slot.of_cpu).push_back(std::move(open));
    add_lost(closing, slot.lost_by_closed);
  }
}

void EventSet::reopen(EventUse use) try {
  if (!std::exchange(is_closed_[raw(use)], false)) return;
  for (size_t slot = 0; slot < slots_.size(); ++slot) {
    for (const PlannedEvent& plan : events_) {
      if (plan.use != use || is_tied_to_threads(plan) || slots_[slot].of_cpu.empty()) continue;
      if (auto opened = open(plan, slot, std::nullopt)) slots_[slot].of_cpu.push_back(std::move(*opened));
    }
  }
} catch (const Error&) {
  close(use);
  throw;
}

void EventSet::turn_on(EventUse use) {
  is_off_[raw(use)] = false;
  for_each_open([&](Open& open) {
    if (open.plan->use == use && (is_enabled_ || is_side_band(*open.plan))) open.event.enable();
  });
}

void EventSet::add_lost(const std::vector<Open>& events, std::vector<uint64_t>& counts) const {
  if (!counts_losses_) return;
  for (const Open& open : events) counts[raw(open.plan->type.id)] += open.event.lost();
}

std::vector<uint64_t> EventSet::lost(size_t slot, bool side_band) const {
  std::vector<uint64_t> counts = slots_[slot].lost_by_closed;
  add_lost(slots_[slot].of_cpu, counts);
  add_lost(slots_[slot].of_threads, counts);
  if (side_band) return {counts.back()};
  counts.pop_back();
  return counts;
}

bool EventSet::targets_have_exited() {
  if (!target_.follows_threads()) return false;
  const auto followed =
      std::ranges::find_if(slots_, [](const Slot& slot) { return !slot.of_threads.empty(); });
  if (followed == slots_.end())
    return std::ranges::all_of(target_.processes(),
                               [](Pid pid) { return kill(raw(pid), 0) != 0 && errno == ESRCH; });
  const std::vector<Open>& events = followed->of_threads;
  while (ended_ < events.size() && events[ended_].event.has_ended()) ++ended_;
  return ended_ == events.size();
}

EventSet::CpuChange EventSet::follow_hotplug(size_t index) {
  Slot& slot = slots_[index];
  if (!has_cpu_events() || cpu_generation(rings_[index].cpu, slot.generation) == slot.generation)
    return CpuChange::none;
  const bool was_open = !slot.of_cpu.empty();
  add_lost(slot.of_cpu, slot.lost_by_closed);
  slot.of_cpu.clear();
  return open_cpu(index) ? CpuChange::back : was_open ? CpuChange::gone : CpuChange::none;
}

void EventSet::enable_cpu(size_t slot) {
  for (Open& open : slots_[slot].of_cpu) {
    if (is_side_band(*open.plan) || should_run(*open.plan)) open.event.enable();
  }
}

}  // namespace kreel::recorder
