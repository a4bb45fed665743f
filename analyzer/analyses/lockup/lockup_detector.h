// Passes the events of a replay to the detector for each kind of lockup. Results are available at any moment,
// so a live run can report a lockup while it is still going on.
#pragma once

#include <functional>
#include <map>

#include "analyzer/analyses/lockup/kernel_messages.h"
#include "analyzer/analyses/lockup/silent_cpus.h"
#include "analyzer/analyses/lockup/soft_lockups.h"

namespace kreel::analyzer {

class Scheduler;
struct TaskSpan;

struct LockupThresholds {
  // Each kind gets its default unless `than` is given.
  LockupThresholds(const LockupSources& sources, std::optional<Duration> than);

  Duration soft;
  Duration irq_off;
  Duration hung;
  bool are_defaults;
};

struct LockupResults {
  std::vector<Lockup> lockups;  // the longest first
  std::vector<Lockup> pauses;   // missed timer interrupts that the host or the firmware probably caused
  std::vector<KernelMessage> messages;
  Duration longest_pause{};
  uint64_t dropped = 0;
  // Tasks that were in state D at the last scan of /proc, but not for long enough to count as hung.
  std::vector<Lockup> blocked_at_end;
};

class LockupDetector {
 public:
  enum class Watch : uint8_t { everything, interrupts };

  // Subscribes to the events that it needs.
  LockupDetector(Replay& replay, std::optional<Duration> than, Watch watch);
  LockupDetector(const LockupDetector&) = delete;
  LockupDetector& operator=(const LockupDetector&) = delete;

  const LockupSources& sources() const { return sources_; }
  const LockupThresholds& thresholds() const { return thresholds_; }

  // The lockups that have ended since forget(), and those still going on at Replay::observed_end().
  LockupResults results() const;
  void forget();

 private:
  enum class Timer : uint8_t { other, watchdog, sampler };

  void watch_samples();
  void watch_timers();
  void watch_scheduler();
  void watch_tasks();
  void watch_console();
  CpuSample read_sample(const Event& event);
  Timer identify_timer(const Event& event, uint64_t function);
  bool is_hung(const TaskSpan& span) const;
  void remove_false_alarms(LockupResults& results) const;

  Replay& replay_;
  LockupSources sources_;
  LockupThresholds thresholds_;
  LockupList found_;
  LockupList pauses_;
  SilentCpus silent_;
  std::optional<SoftLockups> soft_;
  Scheduler* scheduler_ = nullptr;
  std::vector<KernelMessage> messages_;
  std::map<uint64_t, Timer> timers_;                                  // by the timer function's address
  std::vector<StackId> sites_;                                        // by a sample's StackId
  std::map<std::pair<StackId, std::string>, StackId> first_in_site_;  // by caller and function name
};

}  // namespace kreel::analyzer
