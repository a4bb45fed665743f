#pragma once

#include "recorder/sources/waits/sighting_writer.h"
#include "recorder/threads/worker.h"

namespace kreel::recorder {

// Runs a ThreadWatcher and a HolderFinder, each on a thread of its own, and writes what they find that the
// trace's events do not already show.
class WaitSampler {
 public:
  // What else the recording sees of the scheduler.
  enum class Beside : uint8_t { nothing, long_waits, every_switch };

  struct Options {
    size_t most_threads = 0;
    double share = 0;  // of one CPU
    KernelLockOwners kernel_owners;
    // Called on the drain thread when most of the busy threads have stopped at once.
    std::function<void()> on_load_stalled;
  };

  WaitSampler(Options options, Inbox& inbox, ProcessTable& processes, KernelSymbols& symbols,
              TraceWriter& writer);
  WaitSampler(const WaitSampler&) = delete;
  WaitSampler& operator=(const WaitSampler&) = delete;
  ~WaitSampler();

  struct Mode {
    Beside beside = Beside::every_switch;
    bool is_paused = false;
    int stride = 1;  // the rounds are this many periods apart

    bool operator==(const Mode&) const = default;
  };

  void set_mode(Mode mode);
  // Asks for a thread to be watched. Those that have just run are preferred.
  void offer(const Task& task, bool is_active = true);
  // The deadline for offering threads that start after `now`. It lies just before a round. If events already
  // show the waits, there is no deadline, and this returns kEndOfTime.
  Time offers_due(Time now) const;
  void write_notes(Time now);
  // Waits briefly for the waits and periods that are still open, before the end of a trace or a snapshot.
  void settle();

 private:
  struct Shared;

  const size_t most_threads_;
  const std::function<void()> on_load_stalled_;
  const ProcessTable& processes_;
  const TraceWriter& writer_;
  SightingWriter notes_;
  std::shared_ptr<Shared> shared_;
  Worker watching_, finding_holders_;
  Mode mode_;
  Time lacked_switches_{};  // the last time that the recording did
};

}  // namespace kreel::recorder
