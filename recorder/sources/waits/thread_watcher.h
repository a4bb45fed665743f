#pragma once

#include <absl/container/flat_hash_set.h>

#include <deque>

#include "recorder/sources/waits/thread_tally.h"

namespace kreel::recorder {

// A period for which /proc proves that a thread slept, or waited for a CPU (state R). The wait may have begun
// earlier, and ended later.
struct SampledWait {
  ThreadId thread;
  Time begin;
  Time end;
  WaitPlace place;
  std::optional<uint64_t> switches;  // set if the wait is still going on
};

// Follows threads with no hook in the scheduler, so that its cost does not grow with the rate of switches.
//
// It keeps the `schedstat` file of each watched thread open, and reads it in every round. That is the
// cheapest file that shows whether a thread has run, and for how long it ran and waited for a CPU. A thread
// that has not run for a while is stalled, and is asked once for its state and stack. The threads that do run
// are sampled in turn, which shows where their short sleeps are.
class ThreadWatcher {
 public:
  // Not 50 ms, which would run in lockstep with many timers.
  static constexpr std::chrono::milliseconds kPeriod{47};
  // For each watched thread. Most is the kernel's buffer for its open file.
  static constexpr size_t kBytesPerThread = 6 << 10;

  struct Request {
    Time deadline;
    bool reads_dormant = false;  // also the threads that have not run lately
    bool restates = false;       // report each stall of a thread that has been active
    bool ends_periods = false;
    int stride = 1;  // the rounds are this many periods apart
  };
  struct Sightings {
    std::vector<SampledWait> waits;
    std::vector<ThreadPeriod> periods;
    std::vector<ThreadId> lock_waiters;
    bool has_load_stalled = false;  // most of the busy threads have stopped lately
    // A busy thread shares the watcher's CPU. It cannot go back to sleep during a round, so most of its short
    // sleeps are not seen until the watcher moves.
    bool is_in_the_way = false;
  };

  // Whether the kernel keeps the figures in `schedstat`.
  static bool can_work();

  ThreadWatcher(size_t most_threads, KernelLockOwners kernel_owners)
      : most_threads_(most_threads), kernel_owners_(std::move(kernel_owners)) {}

  // Asks for a thread to be watched. If there is no room, it replaces the one that has not run for longest.
  // An active thread is one that has just been seen to run or to block.
  void offer(ThreadId thread, bool is_active);
  // Reads as many threads as it can by the deadline, those that have run lately first.
  Sightings round(const Request& request);

 private:
  struct Watched {
    ThreadId thread;
    bool has_run = false;  // since it was offered
    UniqueFd file;
    RunTimes first;     // the first reading since the thread last ran
    Time since{};       // just after that reading
    Time until{};       // just before the latest reading that agreed with it
    WaitPlace place;    // its state is 0 until the thread has stalled
    Time state_seen{};  // the last time that it was certainly in that state
    std::optional<Time> runnable_seen;
    Duration next_report{};  // the age at which the stall is reported as going on
    ThreadTally tally;
  };

  void admit(size_t least, Time deadline);
  void check(Watched& watched);
  void follow_stall(Watched& watched);
  void follow_run(Watched& watched, const std::optional<RunTimes>& reading);
  void inspect(Watched& watched);
  static void look_for_wakeup(Watched& watched);
  static bool has_run_again(const Watched& watched);
  void sample(Watched& watched);
  void sample_in_turn(Time deadline);
  void report_ongoing(Watched& watched);
  void report_ended(Watched& watched, const std::optional<RunTimes>& reading);
  void end_period(Watched& watched);
  bool is_load_stalled() const;

  const size_t most_threads_;
  const KernelLockOwners kernel_owners_;
  std::vector<Watched> watched_;
  absl::flat_hash_set<Tid> known_;  // watched or offered
  absl::flat_hash_set<Tid> woken_;  // known already, and offered as active since the last round
  std::deque<std::pair<ThreadId, bool>> offered_;
  Sightings seen_;
};

}  // namespace kreel::recorder
