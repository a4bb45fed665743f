// A period in which a CPU or a task made no progress.
#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "analyzer/analyses/lockup/stack_tally.h"
#include "format/model/task.h"

namespace kreel::analyzer {

enum class LockupKind : uint8_t { soft, hard, irq_off, hung_task };

// "soft", "hard", "irq-off" or "hung-task".
std::string_view to_string(LockupKind kind);

struct Lockup {
  LockupKind kind = LockupKind::soft;
  Cpu cpu = Cpu::none;
  Time start{};
  Duration duration{};
  bool ongoing = false;
  bool began_earlier = false;  // it was already under way when the trace could first see it
  // Another possible explanation, as a string literal. Empty if the lockup is certain.
  std::string_view doubt;
  std::optional<Task> task;
  StackTally stacks;
  // For a soft lockup: how long the scheduler is known to have waited for the CPU.
  std::optional<Duration> waited;
  bool kernel_reported = false;

  Time end() const { return start + duration; }
  bool certain() const { return doubt.empty(); }
};

// Keeps only the longest lockups, so that memory stays bounded however many there are.
class LockupList {
 public:
  void add(Lockup lockup);
  const std::vector<Lockup>& kept() const { return kept_; }
  uint64_t dropped() const { return dropped_; }

 private:
  std::vector<Lockup> kept_;
  uint64_t dropped_ = 0;
};

}  // namespace kreel::analyzer
