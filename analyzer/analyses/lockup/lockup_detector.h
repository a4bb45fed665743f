// Feeds a replay to the detectors of each kind of lockup. It can be asked at any moment, so a live replay
// learns of a lockup while it builds up.
#pragma once

#include <functional>
#include <map>
#include <memory>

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
  std::vector<Lockup> pauses;   // silences that were not a time with interrupts off
  std::vector<KernelMessage> messages;
  Duration longest_pause{};
  uint64_t dropped = 0;
  // Tasks that /proc showed in D at the last look, and not for long enough before it.
  std::vector<Lockup> glimpsed;
};

class LockupDetector {
 public:
  enum class Watch : uint8_t { everything, interrupts };

  // Subscribes.
  LockupDetector(Replay& replay, std::optional<Duration> than, Watch watch);
  LockupDetector(const LockupDetector&) = delete;
  LockupDetector& operator=(const LockupDetector&) = delete;
  ~LockupDetector();

  const LockupSources& sources() const { return sources_; }
  const LockupThresholds& thresholds() const { return thresholds_; }

  // What has ended since forget(), and what is going on at Replay::observed_end().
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
  void set_noise_apart(LockupResults& results) const;

  Replay& replay_;
  LockupSources sources_;
  LockupThresholds thresholds_;
  LockupList found_;
  LockupList pauses_;
  SilentCpus silent_;
  std::optional<SoftLockups> soft_;
  Scheduler* scheduler_ = nullptr;
  std::vector<KernelMessage> messages_;
  std::map<uint64_t, Timer> timers_;                                  // by their functions' addresses
  std::vector<StackId> sites_;                                        // by a sample's stack
  std::map<std::pair<StackId, std::string>, StackId> first_in_site_;  // by the caller and the function
};

}  // namespace kreel::analyzer
