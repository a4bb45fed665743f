#include "recorder/budget/detail_switch.h"

#include <algorithm>

#include "recorder/log/messages.h"
#include "recorder/machine/clock.h"

namespace kreel::recorder {

DetailSwitch::DetailSwitch(std::span<const PlannedEvent> plan, size_t slots, EventSet& events,
                           LongWaits* long_waits, AllocationFollower* follower, Coverage& coverage,
                           Worker& worker, Time start)
    : plan_(plan),
      slots_(slots),
      events_(events),
      long_waits_(long_waits),
      follower_(follower),
      coverage_(coverage),
      worker_(worker) {
  for (const EventUse use : kSwitched) state_.uses[raw(use)] = !is_for_bursts(use);
  describe(state_, start);
}

DetailSwitch::State DetailSwitch::common_to(const State& first, const State& second) {
  State both{.programs = first.programs && second.programs,
             .thresholds = {std::max(first.thresholds.sleep, second.thresholds.sleep),
                            std::max(first.thresholds.wait, second.thresholds.wait)}};
  for (const EventUse use : kSwitched) both.uses[raw(use)] = first.has(use) && second.has(use);
  return both;
}

// The programs also run at the level `full`, silently, to know when each wait began once that level ends.
void DetailSwitch::set(const Wish& wish) {
  State wanted{.programs = long_waits_ != nullptr && !have_programs_failed_ && !wish.is_paused &&
                           wish.detail.level != Level::floor,
               .thresholds = wish.thresholds};
  wanted.uses[raw(EventUse::detail)] = wish.detail.has_switches();
  wanted.uses[raw(EventUse::named)] = wish.detail.has_named;
  wanted.uses[raw(EventUse::side_band)] = wish.detail.has_side_band;
  wanted.uses[raw(EventUse::memory_burst)] = wish.detail.follows_memory && !wish.is_paused;
  if (wish.detail.burst) wanted.uses[raw(events_of(*wish.detail.burst))] = true;
  // During the change, the trace can promise only what holds both before and after it.
  const State meanwhile = common_to(state_, wanted);
  if (!wish.silent_slots.empty() || now() < next_try_) wanted = meanwhile;
  if (is_changing_ || (wanted == state_ && std::ranges::includes(wish.silent_slots, left_out_))) return;
  describe(meanwhile, now());
  is_changing_ = true;
  left_out_ = wish.silent_slots;
  allocations_ = wish.allocations;
  worker_.post([this, from = state_, wanted, silent = left_out_] {
    return [this, from, wanted, outcome = prepare(from, wanted, silent)] { finish(from, wanted, outcome); };
  });
}

// Runs on the worker, and does all but enabling events. Their ids must first reach the drain thread.
DetailSwitch::Outcome DetailSwitch::prepare(const State& from, State to,
                                            std::span<const size_t> silent_slots) {
  Outcome outcome;
  const auto attempt = [&](bool& is_on, const auto& action) {
    try {
      action();
    } catch (const Error& error) {
      is_on = false;
      outcome.failure = error.what();
    }
  };
  if (long_waits_ != nullptr) {
    if (!to.has(EventUse::detail)) quiet_from_ = kEndOfTime;
    long_waits_->configure(to.thresholds, quiet_from_);
    if (!to.programs) long_waits_->suspend();
  }
  if (follower_ != nullptr && !to.has(EventUse::memory_burst))
    silent_slots.empty() ? follower_->detach() : follower_->suspend();
  for (const EventUse use : kSwitched) {
    if (!to.has(use)) events_.turn_off(use, silent_slots);
    if (!to.has(use) || from.has(use)) continue;
    attempt(to.uses[raw(use)], [&] { events_.reopen(use); });
    outcome.ids.resize(slots_);
  }
  if (long_waits_ != nullptr && silent_slots.empty())
    attempt(to.programs, [&] { long_waits_->set_attached(to.programs); });
  for (size_t slot = 0; slot < outcome.ids.size(); ++slot) outcome.ids[slot] = events_.sample_ids(slot);
  outcome.state = to;
  return outcome;
}

void DetailSwitch::finish(const State& from, const State& wanted, const Outcome& outcome) {
  if (!outcome.failure.empty()) {
    warn("recording less detail, because " + outcome.failure);
    have_programs_failed_ |= wanted.programs && !outcome.state.programs;
    if (outcome.state.uses != wanted.uses) next_try_ = now() + std::chrono::minutes(10);
  }
  coverage_.set_ids(outcome.ids);
  worker_.post([this, from, to = outcome.state] {
    for (const EventUse use : kSwitched) {
      if (to.has(use) && !from.has(use)) events_.turn_on(use);
    }
    if (long_waits_ != nullptr && to.has(EventUse::detail) && !from.has(EventUse::detail))
      long_waits_->configure(to.thresholds, quiet_from_ = now());
    const std::string failure =
        to.has(EventUse::memory_burst) && !from.has(EventUse::memory_burst) ? start_following() : "";
    return [this, to, failure, time = now()] {
      if (!failure.empty()) warn("memory that grows is not followed, because " + failure);
      is_changing_ = false;
      describe(state_ = to, time);
    };
  });
}

// Runs on the worker. Returns why it failed, or nothing.
std::string DetailSwitch::start_following() try {
  if (follower_ != nullptr && !allocations_.empty()) follower_->start(allocations_);
  return "";
} catch (const Error& error) {
  return error.what();
}

void DetailSwitch::describe(const State& state, Time time) {
  for (const EventUse use : kSwitched) {
    std::optional<Gap> gap = gap_for(use, state);
    std::optional<Gap>& open = open_gaps_[raw(use)];
    if (gap == open) continue;
    if (open) coverage_.end_gap(*open, time);
    open = gap;
    if (!gap) continue;
    gap->begin = time;
    coverage_.begin_gap(std::move(*gap));
  }
}

std::optional<Gap> DetailSwitch::gap_for(EventUse use, const State& state) const {
  if (state.has(use)) return std::nullopt;
  if (use == EventUse::side_band) return Gap{.reason = GapReason::side_band};
  Gap gap{.reason = use == EventUse::named ? GapReason::thinned : GapReason::standby};
  if (use == EventUse::detail) gap.reason = state.programs ? GapReason::long_waits : GapReason::floor;
  if (gap.reason == GapReason::long_waits) gap.thresholds = state.thresholds;
  for (const PlannedEvent& event : plan_) {
    if (event.use == use || (event.use == EventUse::long_waits && gap.reason == GapReason::floor))
      gap.types.push_back({event.type.id});
  }
  return gap.types.empty() ? std::nullopt : std::optional(gap);
}

}  // namespace kreel::recorder
