#pragma once

#include "analyzer/models/scheduler/scheduler.h"
#include "analyzer/models/time/account_book.h"

namespace kreel::analyzer {

// Books every thread's time in and around the selected time: from the scheduler's spans where the trace has
// them, and from the recorder's notes of periods for the time between those. It also books the CPU samples.
class TimeLedger {
 public:
  // For Replay::model.
  explicit TimeLedger(Replay& replay);
  TimeLedger(const TimeLedger&) = delete;
  TimeLedger& operator=(const TimeLedger&) = delete;

  // Whether the trace says anything of how threads wait.
  bool sees_waits() const { return scheduler_.events().switches_on_all_cpus; }
  // Brings each account's open span up to Replay::observed_end().
  void refresh();
  const AccountBook& book() const { return book_; }

 private:
  struct SleepSample {
    TaskState state;
    StackId stack;
    double samples;
    double weight;
  };
  using TimeByState = std::array<double, kTaskStates>;

  void subscribe_to_notes();
  Booking booking_of(const TaskSpan& span);
  Account& account_of(const TaskSpan& span);
  void on_cpu_sample(const Event& event, Duration period);
  void on_period(const Event& event);
  std::vector<TimeRange> find_holes(const Account& account, TimeRange period, TimeByState& known) const;
  void on_lock_wait(const Event& event);

  Replay& replay_;
  Scheduler& scheduler_;
  AccountBook book_;
  // The notes of sleeps that came just before the next note of a period, and those of each thread's last one.
  std::vector<SleepSample> sleeps_;
  Tid sleeper_ = Tid::unknown;
  absl::flat_hash_map<Tid, SleepSample> usual_sleep_;
  LockWait held_;  // from the latest note of a holder
};

}  // namespace kreel::analyzer
