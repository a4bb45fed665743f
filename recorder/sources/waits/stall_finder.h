#pragma once

#include <absl/container/flat_hash_set.h>

#include <deque>

#include "format/base/file.h"
#include "format/model/task.h"

namespace kreel::recorder {

struct ThreadId {
  Pid pid;
  Tid tid;
  bool is_active = false;  // it has just been seen to run
};

// A period for which /proc proves that a thread slept, or waited for a CPU (state R). The wait may have begun
// earlier, and ended later.
struct SampledWait {
  ThreadId thread;
  char state;
  Time begin;
  Time end;
  std::vector<std::string> stack;  // as in ThreadStatus
};

// Finds long waits with no hook in the scheduler, so that its cost does not grow with the rate of switches.
//
// It keeps the `schedstat` file of each watched thread open, and reads it in every round. That is the
// cheapest file that shows whether a thread has run. Only a thread that has not run for a while is asked for
// its state and stack. When it runs again, the file also says how long it had waited for a CPU.
class StallFinder {
 public:
  static constexpr std::chrono::milliseconds kPeriod{50};
  // The kernel's memory for each watched thread, which is mostly the buffer of its open file.
  static constexpr size_t kBytesPerThread = 5 << 10;

  // Whether the kernel keeps the figures in `schedstat`.
  static bool can_work();

  explicit StallFinder(size_t most_threads) : most_threads_(most_threads) {}

  // Asks for a thread to be watched. If there is no room, it replaces the one that has not run for longest.
  void offer(ThreadId thread);
  // Reads as many threads as it can by `deadline`, those that have run lately first. It reads a few of those
  // in any case. Returns the waits that have ended.
  std::vector<SampledWait> round(Time deadline);

 private:
  struct Reading {
    uint64_t run_ns = 0;
    uint64_t waited_ns = 0;
    uint64_t runs = 0;
  };
  struct Watched {
    ThreadId thread;
    UniqueFd file;
    Reading first;         // the first reading since the thread last ran
    Time since{};          // just after that reading
    Time until{};          // just before the latest reading that agreed with it
    bool has_run = false;  // since it was offered
    char state = 0;        // 0 if not asked yet
    Time state_seen{};     // the last time that it was certainly in that state
    std::optional<Time> runnable_seen;
    std::vector<std::string> stack;
  };

  static std::optional<Reading> read(int file);
  void admit(Time deadline);
  void check(Watched& watched, std::vector<SampledWait>& waits);
  static void inspect(Watched& watched);
  static void look_for_wakeup(Watched& watched);
  static void report(Watched& watched, const std::optional<Reading>& reading,
                     std::vector<SampledWait>& waits);

  const size_t most_threads_;
  std::vector<Watched> watched_;
  absl::flat_hash_set<Tid> known_;  // watched or offered
  std::deque<ThreadId> offered_;
};

}  // namespace kreel::recorder
