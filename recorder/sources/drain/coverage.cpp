#include "recorder/sources/drain/coverage.h"

#include <algorithm>
#include <numeric>

#include "recorder/machine/clock.h"

namespace kreel::recorder {
namespace {

using namespace std::chrono_literals;

// The shortest and the longest time between inspections. Each one wakes two threads, which on a quiet machine
// is a good part of the recorder's cost.
constexpr Duration kBusyInspections = 50ms;
constexpr Duration kIdleInspections = 950ms;
// After this long without an answer, a CPU is taken to be locked up, and the trace goes on without it.
constexpr Duration kPatienceWithCpus = 2s;
// Throttling ends at the CPU's next tick, but a thread that sleeps or exits meanwhile reports no end.
constexpr Duration kLongestThreadThrottle = 100ms;

// Some kernels count a clock tick that could not fire in time as a lost record. Such a hole is the evidence
// that interrupts were off, and a gap would make analyses ignore it. So the counts of clock events are
// cleared, but only for a ring buffer that was never full: otherwise the losses may be real.
void forget_missed_ticks(std::span<const PlannedEvent> plan, std::span<uint64_t> totals) {
  for (size_t type = 0; type < plan.size(); ++type) {
    const perf_event_attr& attr = plan[type].attr;
    const bool is_clock = attr.type == PERF_TYPE_SOFTWARE &&
                          (attr.config == PERF_COUNT_SW_CPU_CLOCK || attr.config == PERF_COUNT_SW_TASK_CLOCK);
    // A sample with a large stack copy can be dropped even when the ring buffer does not count as full.
    if (is_clock && attr.sample_stack_user <= Ring::kLargeRecord / 2) totals[type] = 0;
  }
}

}  // namespace

Coverage::Coverage(std::span<const PlannedEvent> plan, std::span<const CpuRings> rings, EventSet& events,
                   const Probes& probes, Worker& worker, SampleReader& samples, TraceWriter& writer)
    : plan_(plan),
      rings_(rings),
      events_(events),
      probes_(probes),
      worker_(worker),
      samples_(samples),
      writer_(writer),
      ledgers_(2 * rings.size()),
      probe_misses_(plan.size()),
      watermark_(writer.info().start),
      inspected_(watermark_) {
  for (size_t slot = 0; slot < rings.size(); ++slot) samples.set_ids(slot, events.sample_ids(slot));
}

void Coverage::add(Gap gap) {
  gap.begin = std::max(gap.begin, writer_.info().start);
  gap.end = std::max(gap.end, gap.begin);
  lost_ += gap.lost;
  missed_side_band_ |= gap.reason == GapReason::side_band;
  log_.add(gap);
  writer_.add_gap(gap);
}

void Coverage::add_loss(size_t ledger, std::optional<Gap> gap) {
  if (!gap) return;
  gap->cpu = rings_[ledger / 2].cpu;
  const bool is_side_band = ledger % 2 == 1;
  add(is_side_band ? Gap{gap->begin, gap->end, gap->cpu, GapReason::side_band, 0, {}, gap->lost} : *gap);
}

void Coverage::add_detached(Time time) { add({time, time, Cpu::none, GapReason::detached, 0, {}, 1}); }

void Coverage::add_missed_names(uint64_t count, Time now) {
  if (count > 0) add({watermark_, now, Cpu::none, GapReason::unnamed, 0, {}, count});
}

void Coverage::add_edge(Time begin, Time end, bool but_for_command) {
  Gap gap{begin, end, Cpu::none, GapReason::edge};
  for (const PlannedEvent& event : plan_) {
    if (but_for_command && !events_.is_tied_to_threads(event)) gap.types.push_back({event.type.id});
  }
  if (!but_for_command || !gap.types.empty()) add(gap);
}

void Coverage::throttled(size_t slot, TypeId type, Time time, bool is_throttled) {
  end_open_gap(rings_[slot].cpu, GapReason::throttled, type, time);
  if (is_throttled) open_gaps_.push_back({time, time, rings_[slot].cpu, GapReason::throttled, 0, {{type}}});
}

void Coverage::end_open_gap(Cpu cpu, GapReason reason, std::optional<TypeId> type, Time time) {
  const auto found = std::ranges::find_if(open_gaps_, [&](const Gap& gap) {
    return gap.cpu == cpu && gap.reason == reason && (!type || gap.affects(*type));
  });
  if (found == open_gaps_.end()) return;
  found->end = time;
  add(*found);
  open_gaps_.erase(found);
}

void Coverage::end_gap(const Gap& gap, Time time) {
  end_open_gap(Cpu::none, gap.reason, gap.types.empty() ? std::nullopt : std::optional(gap.types[0].type),
               time);
}

void Coverage::write_open_gaps(Time time) {
  std::erase_if(open_gaps_, [&](Gap& gap) {
    if (gap.begin >= time) return false;
    const bool is_brief =
        gap.reason == GapReason::throttled && events_.is_tied_to_threads(plan_[raw(gap.types[0].type)]);
    gap.end = is_brief ? std::min(time, gap.begin + kLongestThreadThrottle) : time;
    add(gap);
    gap.begin = time;
    return gap.end < time;
  });
}

void Coverage::advance(Time wanted, Time now) {
  if (!inspecting_ || now - *inspecting_ < kPatienceWithCpus)
    wanted = std::min(wanted, inspected_ - kBusyInspections);
  for (const LossLedger& ledger : ledgers_) wanted = std::min(wanted, ledger.earliest());
  for (const Gap& gap : open_gaps_) wanted = std::min(wanted, gap.begin);
  if (stopping_) wanted = std::min(wanted, *stopping_);
  if (wanted <= watermark_) return;
  watermark_ = wanted;
  writer_.advance(watermark_);
}

Time Coverage::next_inspection() const {
  return inspecting_ || stopping_ ? kEndOfTime : inspected_ + kIdleInspections;
}

void Coverage::give_up_counting(Time now) {
  for (size_t ledger = 0; ledger < ledgers_.size(); ++ledger) add_loss(ledger, ledgers_[ledger].give_up(now));
}

void Coverage::settle(Time time) {
  give_up_counting(time);
  write_open_gaps(time);
}

void Coverage::inspect(Time now, bool is_wanted) {
  if (!events_.counts_losses() || (inspecting_ && now - *inspecting_ >= kPatienceWithCpus))
    give_up_counting(now);
  if (inspecting_ || stopping_ || now - inspected_ < kBusyInspections) return;
  if (!is_wanted && now < next_inspection() && std::ranges::none_of(ledgers_, &LossLedger::wants_counts))
    return;
  std::vector<size_t> asked;
  for (size_t ledger = 0; ledger < ledgers_.size(); ++ledger) {
    if (!ledgers_[ledger].wants_counts()) continue;
    ledgers_[ledger].asked();
    asked.push_back(ledger);
  }
  inspecting_ = now;
  worker_.post([this, asked] {
    return [this, result = query_kernel(asked)] {
      inspecting_.reset();
      apply(result);
    };
  });
}

// Runs on the worker.
Coverage::Inspection Coverage::query_kernel(const std::vector<size_t>& ledgers) {
  Inspection result{.first = now()};
  for (const size_t ledger : ledgers)
    result.lost.emplace_back(ledger, events_.lost(ledger / 2, ledger % 2 == 1));
  result.probe_misses = probes_.read_misses();
  result.last = now();
  for (size_t slot = 0; slot < rings_.size(); ++slot) {
    const EventSet::CpuChange change = events_.follow_hotplug(slot);
    if (change != EventSet::CpuChange::none) result.cpus_gone.push_back(slot);
    if (change == EventSet::CpuChange::back) result.cpus_back.emplace_back(slot, events_.sample_ids(slot));
  }
  result.targets_have_exited = events_.targets_have_exited();
  return result;
}

void Coverage::apply(const Inspection& result) {
  for (auto [ledger, totals] : result.lost) {
    const bool is_side_band = ledger % 2 == 1;
    if (!is_side_band && !ledgers_[ledger].has_overflowed()) forget_missed_ticks(plan_, totals);
    add_loss(ledger, ledgers_[ledger].counted(totals, result.first, result.last));
  }
  add_probe_misses(result);
  for (const size_t slot : result.cpus_gone) {
    const Cpu cpu = rings_[slot].cpu;
    // The CPU stopped being observed some time before the kernel showed it as gone.
    if (!is_offline(cpu)) open_gaps_.push_back({watermark_, {}, cpu, GapReason::offline});
    end_open_gap(cpu, GapReason::throttled, std::nullopt, result.last);
  }
  for (const auto& [slot, ids] : result.cpus_back) resume_cpu(slot, ids);
  targets_have_exited_ = result.targets_have_exited;
  inspected_ = result.first;
}

bool Coverage::is_offline(Cpu cpu) const {
  return std::ranges::any_of(
      open_gaps_, [&](const Gap& gap) { return gap.cpu == cpu && gap.reason == GapReason::offline; });
}

void Coverage::set_ids(const std::vector<std::vector<SampleId>>& ids) {
  for (size_t slot = 0; slot < ids.size(); ++slot) samples_.set_ids(slot, ids[slot]);
}

void Coverage::add_probe_misses(const Inspection& result) {
  for (const PlannedEvent& event : plan_) {
    const auto found = result.probe_misses.find(event.probe);
    uint64_t& known = probe_misses_[raw(event.type.id)];
    if (found == result.probe_misses.end() || found->second <= known) continue;
    const uint64_t missed = found->second - std::exchange(known, found->second);
    add_misses(event.type.id, missed, result.last);
  }
}

void Coverage::add_misses(TypeId type, uint64_t count, Time now) {
  add({inspected_, now, Cpu::none, GapReason::probe_missed, count, {{type, count}}});
}

void Coverage::resume_cpu(size_t slot, const std::vector<SampleId>& ids) {
  if (stopping_) return;
  samples_.set_ids(slot, ids);
  worker_.post([this, slot] {
    events_.enable_cpu(slot);
    return [this, slot, time = now()] {
      end_open_gap(rings_[slot].cpu, GapReason::offline, std::nullopt, time);
      missed_side_band_ = true;
    };
  });
}

void Coverage::set_paused(bool paused, std::function<void()> done) {
  if (stopping_ || std::exchange(wants_pause_, paused) == paused) return done();
  if (paused) open_gaps_.push_back({now(), {}, Cpu::none, GapReason::paused});
  worker_.post([this, paused, done = std::move(done)] {
    events_.set_enabled(!paused);
    return [this, paused, done, time = now()] {
      if (!paused) end_open_gap(Cpu::none, GapReason::paused, std::nullopt, time);
      done();
    };
  });
}

void Coverage::stop() {
  stopping_ = now();
  std::vector<size_t> all(events_.counts_losses() ? ledgers_.size() : 0);
  std::iota(all.begin(), all.end(), 0);
  worker_.post([this, all] {
    events_.set_enabled(false);
    return [this, result = query_kernel(all)] { last_inspection_ = result; };
  });
}

Time Coverage::finish(bool command_has_ended) {
  const Time end = last_inspection_ ? last_inspection_->last : now();
  if (last_inspection_) apply(*last_inspection_);
  if (!last_inspection_ || !events_.counts_losses()) give_up_counting(end);
  write_open_gaps(end);
  add_edge(*stopping_, end, command_has_ended);
  return end;
}

}  // namespace kreel::recorder
