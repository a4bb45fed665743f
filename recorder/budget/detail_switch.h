#pragma once

#include "recorder/budget/governor.h"
#include "recorder/sources/allocations/allocation_follower.h"
#include "recorder/sources/drain/coverage.h"
#include "recorder/sources/waits/long_waits.h"

namespace kreel::recorder {

// Turns events and BPF programs on and off, and writes a gap for all that is off. A gap begins before its
// events are turned off, and ends once they are on again on every CPU.
//
// Most of these calls make the kernel spin until another CPU answers. If that CPU is locked up with
// interrupts off, the call would lock up a second one. So while a CPU is silent, nothing is turned on, and
// events are only disabled on the other CPUs.
class DetailSwitch {
 public:
  struct Wish {
    Detail detail;
    WaitThresholds thresholds;
    bool is_paused = false;
    std::vector<size_t> silent_slots;
    AllocationChoice allocations;  // for when a burst for memory begins
  };

  // `long_waits` and `follower` may be null. `worker` must be the one that `coverage` uses.
  DetailSwitch(std::span<const PlannedEvent> plan, size_t slots, EventSet& events, LongWaits* long_waits,
               AllocationFollower* follower, Coverage& coverage, Worker& worker, Time start);

  // Does nothing while an earlier change is under way, so call it again and again.
  void set(const Wish& wish);
  // Whether the BPF programs could not be attached. They are not tried again.
  bool have_programs_failed() const { return have_programs_failed_; }
  // What is on, as of the last change that has finished.
  bool has_switches() const { return state_.has(EventUse::detail); }
  bool has_programs() const { return state_.programs; }

 private:
  // What is turned on.
  struct State {
    std::array<bool, kEventUses> uses{};  // only those of kSwitched
    bool programs = false;
    WaitThresholds thresholds;

    bool has(EventUse use) const { return uses[raw(use)]; }
    bool operator==(const State&) const = default;
  };
  struct Outcome {
    State state;
    std::vector<std::vector<SampleId>> ids;  // by slot, if events were reopened
    std::string failure;
  };
  static constexpr std::array kSwitched{EventUse::detail,        EventUse::named,
                                        EventUse::side_band,     EventUse::disk_burst,
                                        EventUse::network_burst, EventUse::memory_burst};

  static State common_to(const State& first, const State& second);
  Outcome prepare(const State& from, State to, std::span<const size_t> silent_slots);
  void finish(const State& from, const State& wanted, const Outcome& outcome);
  std::string start_following();
  void describe(const State& state, Time time);
  std::optional<Gap> gap_for(EventUse use, const State& state) const;

  std::span<const PlannedEvent> plan_;
  const size_t slots_;
  EventSet& events_;
  LongWaits* const long_waits_;
  AllocationFollower* const follower_;
  AllocationChoice allocations_;  // of the change that is under way
  Coverage& coverage_;
  Worker& worker_;
  State state_;
  Time quiet_from_{};  // used only on the worker
  bool is_changing_ = false;
  // The CPUs that the last change had to leave out. It is repeated for them later.
  std::vector<size_t> left_out_;
  Time next_try_{};  // of turning events on, after a failure
  bool have_programs_failed_ = false;
  std::array<std::optional<Gap>, kEventUses> open_gaps_;  // without their times
};

}  // namespace kreel::recorder
