#include "recorder/session/budget_keeper.h"

#include <fmt/core.h>

#include "format/base/contains.h"
#include "format/base/strings.h"
#include "format/base/units.h"
#include "format/model/allocation_events.h"
#include "format/model/overhead_note.h"
#include "format/model/wait_events.h"
#include "recorder/budget/symptoms.h"
#include "recorder/log/messages.h"
#include "recorder/machine/clock.h"

namespace kreel::recorder {
namespace {

using namespace std::chrono_literals;

// A flood of samples wakes the recorder by itself, but the BPF programs cost time without writing any.
constexpr Duration kLongestBetweenUpdates = 330ms, kShortestBetweenUpdates = 5ms;

// The fraction of the budget that the sampling of threads may take, at a stride of 1.
constexpr double kSamplerShare = 0.2;

// A listing of all tasks, such as the one at start-up, must leave the window before a warning is given.
constexpr Duration kWarningDelay = 2 * Spending::kWindow;

constexpr Duration kPerSideBandWakeup = 100ms, kSideBandCredit = 100 * kPerSideBandWakeup;

double wait_records_per_second(const TraceInfo& info) {
  return 20 * std::max(1.0, static_cast<double>(info.cpus.size()) / 8);
}

// A ring file keeps at least seven eighths of its size. One eighth is for peaks, and the rest must last.
void limit_bytes(Governor::Options& options, uint64_t ring_bytes, std::optional<Duration> history) {
  constexpr double kUsualRing = 128 << 20, kUsualSeconds = 6 * 3600;
  const auto ring = static_cast<double>(ring_bytes);
  const double seconds = history ? to_seconds(*history) : kUsualSeconds * std::min(ring / kUsualRing, 1.0);
  if (seconds == 0) return;
  options.bytes_per_second = ring * 3 / 4 / seconds;
  options.spare_bytes = ring / 8;
}

TypeId note_type(const TraceInfo& info, std::string_view name) { return info.types_named(name).front()->id; }

}  // namespace

BudgetKeeper::BudgetKeeper(Setup& setup, const Drain& drain, Coverage& coverage, ProcessTable& processes,
                           TraceWriter& writer, const Destination& destination, Marker mark)
    : setup_(setup),
      drain_(drain),
      coverage_(coverage),
      writer_(writer),
      destination_(destination),
      mark_(std::move(mark)),
      meter_(drain, setup.rings, writer.info(), setup.slowness),
      sleeps_(wait_records_per_second(writer.info())),
      waits_(wait_records_per_second(writer.info())),
      growth_(writer.info().recorder_pid),
      updated_(writer.info().start),
      next_note_(updated_ + overhead_note::kPeriod),
      next_warning_(updated_ + kWarningDelay) {
  if (!setup.budget) return;
  const TraceInfo& info = writer.info();
  Governor::Options options{
      .percent = *setup.budget,
      .cpus = info.cpus.size(),
      .has_levels = setup.has_events(EventUse::detail),
      .has_long_waits = setup.long_waits != nullptr,
      .thins_named = setup.options.budget.max_overhead && setup.has_events(EventUse::named),
      // Only these records show which new tasks belong to a command or a process.
      .thins_side_band = setup.has_events(EventUse::detail) && !setup.target.follows_threads(),
      .timed_switch = setup.slowness * kCostOfTimedSwitch / 1e9,
      .full_switch = setup.slowness * kCostOfFullSwitch / 1e9,
      .switches_at_start =
          setup.command || setup.target.follows_threads() ? 0 : setup.switch_rate.per_second()};
  if (const auto ring = setup.output ? setup.output->ring_size() : std::nullopt)
    limit_bytes(options, *ring, setup.options.budget.min_history);
  switches_per_second_ = options.switches_at_start;
  governor_.emplace(options, info.start);
  switch_.emplace(setup.events, setup.rings.size(), *setup.event_set, setup.long_waits.get(),
                  setup.presets.followed ? nullptr : setup.follower.get(), coverage, setup.kernel_worker,
                  info.start);
  if (governor_->detail().level != Level::full) carry_out(now());
  report_changes(info.start, Detail{});
  if (setup.sampled_threads == 0) return;
  WaitSampler::Options sampling{setup.sampled_threads, setup.share_of_budget(kSamplerShare, 0).cpus(),
                                setup.long_waits ? setup.long_waits->lock_owners() : nullptr, [this] {
                                  start_burst(BurstKind::scheduler,
                                              "context switches, because the busy threads have stalled",
                                              /*is_load_stalled=*/true);
                                }};
  sampler_.emplace(std::move(sampling), setup.inbox, processes, setup.symbols, writer);
}

Time BudgetKeeper::next_update() const {
  if (!governor_ || is_stopping_) return kEndOfTime;
  const Detail& detail = governor_->detail();
  if (governor_->is_burst_tight()) return updated_ + kLongestBetweenUpdates / 10;
  // On a busy server, following allocations uses up its share within a second.
  if (detail.follows_memory && updated_ - began_following_ < 1500ms)
    return updated_ + kLongestBetweenUpdates / 4;
  return detail.level == Level::long_waits || detail.follows_memory ? updated_ + kLongestBetweenUpdates
                                                                    : kEndOfTime;
}

void BudgetKeeper::update(Time now, bool is_starting) {
  if (now - updated_ < kShortestBetweenUpdates) return;
  const Detail detail = governor_ ? governor_->detail() : Detail{};
  const LongWaits::Counts counts = setup_.long_waits ? setup_.long_waits->counts() : LongWaits::Counts{};
  const AllocationFollower::Counts followed =
      setup_.follower ? setup_.follower->counts() : AllocationFollower::Counts{};
  const Spent spent =
      meter_.read(now, {counts.switches, coverage_.lost(), counts.contentions, is_starting, followed.calls,
                        setup_.presets.followed ? EventUse::named : EventUse::memory_burst});
  if (followed.untracked > unfollowed_ && destination_.has_room() && !is_stopping_) {
    coverage_.add_misses(note_type(writer_.info(), allocation_events::kAlloc),
                         followed.untracked - std::exchange(unfollowed_, followed.untracked), now);
  }
  time_at_level_[raw(detail.level)] += now - std::exchange(updated_, now);
  if (!governor_ || is_stopping_) return;
  govern(now, spent, counts);
  report_changes(now, detail);
}

void BudgetKeeper::govern(Time now, const Spent& spent, const LongWaits::Counts& counts) {
  const uint64_t bytes = destination_.bytes_taken() - std::exchange(bytes_, destination_.bytes_taken());
  const bool has_lost = std::exchange(lost_, coverage_.lost()) != coverage_.lost();
  governor_->update({now, spent, bytes, switches_per_second_, has_lost || !destination_.has_room()});
  if (switch_->have_programs_failed()) governor_->drop_long_waits();
  const Detail& detail = governor_->detail();
  if (detail.level == Level::long_waits) {
    sleeps_.update(now, counts.sleeps);
    waits_.update(now, counts.waits);
  }
  if (const uint64_t missed = counts.untracked - std::exchange(untracked_, counts.untracked);
      missed > 0 && !detail.has_switches() && destination_.has_room()) {
    coverage_.add_misses(note_type(writer_.info(), wait_events::kLongWait), missed, now);
  }
  carry_out(now);
  *setup_.pace = governor_->pace();
  // With a slower pace, even the level `full` has no room for the usual share.
  const bool is_thrifty = detail.level != Level::full || governor_->pace() < 1;
  if (setup_.counters != nullptr)
    setup_.counters->set_share(is_thrifty ? std::optional(for_each_counter_group_.cpus()) : std::nullopt);
}

void BudgetKeeper::carry_out(Time now) {
  switch_->set({governor_->detail(),
                {sleeps_.value(), waits_.value()},
                coverage_.is_paused(),
                silent_slots(now),
                allocations_});
}

// A CPU that misses several of the floor's clock samples may be locked up. While the recording is paused or
// the output is full, no samples are read, so there is no telling.
std::vector<size_t> BudgetKeeper::silent_slots(Time now) const {
  const auto clock = std::ranges::find_if(setup_.events, [](const PlannedEvent& event) {
    return event.use == EventUse::floor && event.type.name == "cpu-clock" && event.attr.freq;
  });
  std::vector<size_t> slots;
  if (clock == setup_.events.end() || coverage_.is_paused() || !destination_.has_room()) return slots;
  const Duration patience = 50ms + Duration(3s) / static_cast<int64_t>(clock->attr.sample_freq);
  for (size_t slot = 0; slot < setup_.rings.size(); ++slot) {
    const Cpu cpu = setup_.rings[slot].cpu;
    const Time last = drain_.last_sample(slot);
    const bool was_online = last != Time{} || is_one_of(cpu, writer_.info().cpus);
    if (was_online && writer_.info().sees_cpu(clock->type, cpu) && !coverage_.is_offline(cpu) &&
        std::min(now, drain_.last_round()) - std::max(last, writer_.info().start) > patience) {
      slots.push_back(slot);
    }
  }
  return slots;
}

void BudgetKeeper::report_changes(Time now, const Detail& before) {
  const Detail& detail = governor_->detail();
  if (detail.level != before.level && !setup_.options.quiet) {
    say(fmt::format("now at the level {}{}", to_string(detail.level),
                    detail.level < before.level ? ", to stay within --max-overhead and --min-history" : ""));
  }
  if (now < next_warning_ || meter_.recent_percent() <= *setup_.budget) return;
  next_warning_ = now + 1h;
  warn(fmt::format(
      "the events that are never turned off cost about {} of the CPUs, which is more than the budget of {}",
      format_percent(meter_.recent_percent()), format_percent(*setup_.budget)));
}

void BudgetKeeper::note_task_listing(Time now) {
  next_warning_ = std::max(next_warning_, now + kWarningDelay);
}

void BudgetKeeper::write_notes(Time now) {
  if (sampler_ && switch_ && governor_) {
    using enum WaitSampler::Beside;
    const auto beside = switch_->has_switches()   ? every_switch
                        : switch_->has_programs() ? long_waits
                                                  : nothing;
    sampler_->set_mode({beside, coverage_.is_paused(), governor_->stride()});
    sampler_->write_notes(now);
  }
  for (const std::string& text : std::exchange(burst_marks_, {})) mark_(now, "burst: " + text);
  if (now >= next_note_) write_overhead(now);
}

void BudgetKeeper::settle(Time end) {
  updated_ = std::min(updated_, end - kShortestBetweenUpdates);
  update(std::max(end, now()), false);
  next_note_ = end;
  if (sampler_) sampler_->settle();
  write_notes(end);
}

void BudgetKeeper::write_overhead(Time time) {
  next_note_ = time + overhead_note::kPeriod;
  const std::array<uint64_t, 2> slots{static_cast<uint64_t>(meter_.total().kernel * 1e9),
                                      static_cast<uint64_t>(meter_.total().recorder * 1e9)};
  const Task nobody;
  writer_.add({time,
               Cpu::none,
               note_type(writer_.info(), overhead_note::make_type().name),
               &nobody,
               StackRef::none,
               {.values = slots.data()}});
}

void BudgetKeeper::note_side_band_wakeup(Time now) {
  if (!governor_) return;
  side_band_paid_ = std::min(std::max(side_band_paid_, now), now + kSideBandCredit) +
                    std::chrono::duration_cast<Duration>(kPerSideBandWakeup / governor_->pace());
  // The sampler learns of new threads from the side band, and must not miss their first waits.
  side_band_pause_end_ =
      std::min(side_band_paid_ - kSideBandCredit, sampler_ ? sampler_->offers_due(now) : kEndOfTime);
}

std::optional<Time> BudgetKeeper::side_band_pause(Time now) const {
  return now < side_band_pause_end_ ? std::optional(side_band_pause_end_) : std::nullopt;
}

void BudgetKeeper::on_task(const Task& task) {
  if (sampler_) sampler_->offer(task);
}

void BudgetKeeper::on_counters(const CounterChange& change) {
  if (change.group == "cpu")
    switches_per_second_ = static_cast<double>(change.of("switches_total")) / to_seconds(change.span);
  if (const auto cause = find_slow_disk(change))
    start_burst(BurstKind::disk, "disk requests, because " + *cause);
  if (const auto cause = find_packet_loss(change))
    start_burst(BurstKind::network, "dropped packets, because " + *cause);
  if (!governor_ || !setup_.has_events(EventUse::memory_burst)) return;
  growth_.note(change);
  if (change.group == "memory" || change.group == "slab") follow_growth(now());
}

void BudgetKeeper::follow_growth(Time now) {
  const auto symptom = growth_.symptom(now);
  if (!symptom || is_stopping_ || coverage_.is_paused() || !governor_->follow_memory(now, symptom->length))
    return;
  growth_.note_followed(now);
  allocations_ = symptom->choice;
  began_following_ = now;
  ++bursts_;
  burst_marks_.push_back("a sample of allocations and page faults, because " + symptom->cause);
  carry_out(now);
}

void BudgetKeeper::on_blocked_task(const Task& task, bool is_stuck) {
  on_task(task);
  if (!is_stuck) return;
  start_burst(BurstKind::scheduler, fmt::format("context switches, because {} ({}) stays blocked",
                                                task.comm.view(), raw(task.tid)));
}

void BudgetKeeper::start_burst(BurstKind kind, const std::string& cause, bool is_load_stalled) {
  const bool is_possible =
      governor_ && setup_.has_events(events_of(kind)) && !is_stopping_ && !coverage_.is_paused();
  if (!is_possible || !governor_->start_burst(kind, now(), is_load_stalled)) return;
  ++bursts_;
  burst_marks_.push_back(cause);
  carry_out(now());
}

Status::Overhead BudgetKeeper::status() const {
  const bool has_levels = governor_ && setup_.has_events(EventUse::detail);
  return {meter_.recent_percent(), setup_.budget,
          has_levels ? std::string(to_string(governor_->detail().level)) : "", bursts_};
}

std::string BudgetKeeper::summary() const {
  std::string text = fmt::format("estimated overhead {} of {}", format_percent(meter_.percent()),
                                 format_count(writer_.info().cpus.size(), "CPU"));
  std::vector<std::string> levels;
  for (const Level level : {Level::full, Level::long_waits, Level::floor}) {
    if (time_at_level_[raw(level)] > Duration::zero())
      levels.push_back(
          fmt::format("{} for {}", to_string(level), format_duration(time_at_level_[raw(level)])));
  }
  if (!status().level.empty()) text += "; level " + join(levels, ", ");
  return bursts_ > 0 ? text + "; " + format_count(bursts_, "burst") : text;
}

}  // namespace kreel::recorder
