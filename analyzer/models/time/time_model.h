// Puts every moment of a thread into one kind of time.
//
//   TimeModel& model = replay.model<TimeModel>();
//   replay.run();
//   model.refresh();
//   for (const Account& account : model.accounts()) use(model.parts(account, TimeWeights(model.window())));
#pragma once

#include "analyzer/models/time/cgroup_limits.h"
#include "analyzer/models/time/time_ledger.h"
#include "analyzer/models/time/time_weights.h"
#include "analyzer/models/time/wait_kinds.h"

namespace kreel::analyzer {

// Some of a thread's time, of one kind. Times are in nanoseconds.
struct TimePart {
  const Account* account = nullptr;
  TimeKind kind = TimeKind::unknown;
  TaskState state = TaskState::unknown;  // unknown for time of which the trace says nothing
  TimeRange range;                       // it lies somewhere in here
  double time = 0;
  double count = 0;  // of separate waits
  bool is_estimated = false;
  double variance = 0;
  double bias = 0;           // how far it may be off in a way that more samples would not mend
  bool is_inferred = false;  // its kind does not follow from its stack alone
  Cpu cpu = Cpu::none;
  StackId stack = StackId::none;
  const Account* waker = nullptr;
  WakeSource source = WakeSource::unknown;

  // A block that no mark explains is a loss too.
  bool is_lost() const { return is_loss(kind) || (kind == TimeKind::unknown && state == TaskState::blocked); }
};

TimeWeights weights_of(std::span<const TimePart> parts);
double time_of(std::span<const TimePart> parts);

class TimeModel {
 public:
  // For Replay::model.
  explicit TimeModel(Replay& replay);

  // Call this before the rest, whenever the replay has moved on.
  void refresh();
  // The selected time, as far as it has been replayed.
  TimeRange window() const;
  const std::deque<Account>& accounts() const { return ledger_.book().all(); }
  // By --pid, --comm and --cgroup, or else by the recording's target. The recorder counts only if it is
  // named.
  bool is_selected(const Account& account) const;

  // The parts add up to the weight of the thread's lifetime. Those of one thread may be many.
  std::vector<TimePart> parts(const Account& account, const TimeWeights& weights);
  // Visits the parts in which the selected threads ran on the selected CPUs. The recorder counts too.
  void visit_runs(TimeRange window, const std::function<void(const TimePart&)>& visit);

  Replay& replay() const { return replay_; }
  const TimeLedger& ledger() const { return ledger_; }
  const CounterHistory& counters() const { return counters_; }
  const CgroupLimits& limits() const { return limits_; }

 private:
  TimePart weigh(const Account& account, const Booking& booking, const TimeWeights& weights);
  void classify(const Booking& booking, TimePart& part);
  const Booking* find_lock_handover(const Account& account, const Booking& signalled);
  void split_by_limits(std::vector<TimePart>& parts, const Account& account, TimeRange extent) const;
  void split_off_steal(std::vector<TimePart>& parts, TimeRange extent) const;

  Replay& replay_;
  TimeLedger ledger_;
  CounterHistory& counters_;
  CgroupLimits limits_;
  WaitKinds& kinds_;
};

// The part of the CPUs' busy time that the hypervisor took, from 0 to 1.
double stolen_share(const CounterHistory& counters, TimeRange range);

}  // namespace kreel::analyzer
