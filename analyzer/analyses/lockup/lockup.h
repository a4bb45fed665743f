// One stretch in which a CPU or a task made no progress.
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
  // What else could explain it, as a constant text. Empty if nothing could.
  std::string_view doubt;
  std::optional<Task> task;
  StackTally stacks;
  // Of a soft lockup: the part in which the scheduler is proven to have waited for the CPU.
  std::optional<Duration> waited;
  bool kernel_reported = false;

  Time end() const { return start + duration; }
  bool certain() const { return doubt.empty(); }
};

// Keeps the longest, so that memory is bounded however bad the machine was.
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
