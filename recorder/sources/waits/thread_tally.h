#pragma once

#include "recorder/sources/waits/thread_probe.h"

namespace kreel::recorder {

// How one thread spent a period. The time that it neither ran nor waited for a CPU, it slept.
struct ThreadPeriod {
  struct Sleep {
    WaitPlace place;
    uint64_t samples = 0;
    Duration weight{};  // each sample weighs as much as the time since the previous look at the thread
  };

  ThreadId thread;
  Time begin{};
  Time end{};
  RunTimes times;
  int priority = 0;  // 0 with an unknown `cpu`, if the thread has not been looked at
  Cpu cpu = Cpu::none;
  std::vector<Sleep> sleeps;

  // The time that the thread did not merely sleep, which decides whether the period is worth its bytes.
  Duration activity() const;
};

// Adds up what is seen of one thread, period by period. It makes no system calls.
class ThreadTally {
 public:
  void begin(Time time, const RunTimes& times);
  bool is_open() const { return period_.begin != Time{}; }
  // Periods end at whole seconds, so that the notes of all threads are written together.
  bool is_due(Time now) const;
  ThreadPeriod end(ThreadId thread, Time time, const RunTimes& times);

  // Whether a sample would tell anything: the thread sleeps, and not always in the same place.
  bool wants_look(Time now, const RunTimes& times) const;
  // Grows with the time since the last look, and much faster for a thread that works or blocks.
  double urgency(Time now) const;
  void note_status(const ThreadStatus& status);
  // `place` is null if the thread was not asleep.
  void add_look(Time time, const WaitPlace* place);
  // Whether its last period had many short runs, as a server's thread has under load.
  bool is_busy() const { return is_busy_; }
  // Whether a look that finds the thread just woken should count as a sample of its sleep. That holds if its
  // sleeps are so brief that most of them end while the look is being taken.
  bool counts_ended_sleeps() const { return counts_ended_sleeps_; }
  Cpu cpu() const { return period_.cpu; }

 private:
  ThreadPeriod period_;
  Time looked_{};
  size_t repeats_ = 0;  // how many samples in a row were in state S, in the place of the one before
  size_t last_sleep_ = 0;
  double awake_share_ = 0;    // in its last period
  bool was_held_up_ = false;  // in its last sample
  bool is_busy_ = false;
  bool counts_ended_sleeps_ = false;
};

}  // namespace kreel::recorder
