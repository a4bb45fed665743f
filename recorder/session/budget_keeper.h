#pragma once

#include "recorder/budget/detail_switch.h"
#include "recorder/budget/growth_watch.h"
#include "recorder/budget/overhead_meter.h"
#include "recorder/budget/wait_threshold.h"
#include "recorder/control/status.h"
#include "recorder/output/destination.h"
#include "recorder/session/setup.h"
#include "recorder/sources/waits/wait_sampler.h"

namespace kreel::recorder {

// Measures a recording's overhead and writes it into the trace. If the recording has a budget, it also feeds
// the Governor and carries out its decisions. It runs on the drain thread.
class BudgetKeeper {
 public:
  using Marker = std::function<void(Time, std::string_view)>;

  BudgetKeeper(Setup& setup, const Drain& drain, Coverage& coverage, ProcessTable& processes,
               TraceWriter& writer, const Destination& destination, Marker mark);

  // Call after each round of draining, and by next_update() at the latest. `is_starting` is as in
  // OverheadMeter.
  void update(Time now, bool is_starting);
  Time next_update() const;
  // Writes the notes that are due. The output must have room.
  void write_notes(Time now);
  // Writes all that is known, before the end of a trace or a snapshot.
  void settle(Time end);
  // No event is turned on or off after this.
  void stop() { is_stopping_ = true; }
  // Listing all tasks at once is outside the budget, so its cost is no reason for a warning.
  void note_task_listing(Time now);

  // Each fork, exec and mapping wakes the recorder, so that it can open a program's file before the program
  // exits. On a machine that starts many programs, those wakeups alone would exceed the budget. So they are
  // limited in rate: while side_band_pause() gives a time, the side band should not be polled until then.
  void note_side_band_wakeup(Time now);
  std::optional<Time> side_band_pause(Time now) const;

  void on_task(const Task& task);
  void on_counters(const CounterChange& change);
  void on_blocked_task(const Task& task, bool is_stuck);

  Status::Overhead status() const;
  // "estimated overhead 0.41% of 2 CPUs; level full for 12.0 s, floor for 3.00 s"
  std::string summary() const;

 private:
  void govern(Time now, const Spent& spent, const LongWaits::Counts& counts);
  void carry_out(Time now);
  std::vector<size_t> silent_slots(Time now) const;
  void report_changes(Time now, const Detail& before);
  void start_burst(BurstKind kind, const std::string& cause, bool is_load_stalled = false);
  void follow_growth(Time now);
  void write_overhead(Time time);

  Setup& setup_;
  const Drain& drain_;
  Coverage& coverage_;
  TraceWriter& writer_;
  const Destination& destination_;
  const Marker mark_;
  OverheadMeter meter_;
  std::optional<Governor> governor_;
  std::optional<DetailSwitch> switch_;
  std::optional<WaitSampler> sampler_;
  const Allowance for_each_counter_group_ = setup_.share_of_budget(0.02, 0);
  WaitThreshold sleeps_, waits_;
  GrowthWatch growth_;
  Time began_following_{};
  AllocationChoice allocations_;  // of the latest burst for memory

  Time updated_;
  Time next_note_;
  Time next_warning_;
  Time side_band_paid_{};  // when the wakeups so far will have been paid for
  Time side_band_pause_end_{};
  bool is_stopping_ = false;
  double switches_per_second_ = 0;
  // As of the previous update.
  uint64_t bytes_ = 0;
  uint64_t lost_ = 0;
  uint64_t untracked_ = 0, unfollowed_ = 0;
  std::array<Duration, kLevels> time_at_level_{};
  uint64_t bursts_ = 0;
  std::vector<std::string> burst_marks_;  // still to be written
};

}  // namespace kreel::recorder
