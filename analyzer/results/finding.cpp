#include "analyzer/results/finding.h"

#include <fmt/core.h>

#include <array>

namespace kreel::analyzer {

std::string_view to_string(FindingKind kind) {
  constexpr auto kNames = std::to_array<std::string_view>(
      {"soft-lockup", "hard-lockup", "irq-off", "hung-task", "kernel-message", "slow-interrupt", "slow-disk",
       "blocked-task", "cpu-wait", "leak", "growing-cache", "out-of-memory", "lost-events", "damage",
       "unfinished"});
  static_assert(kNames.size() == raw(FindingKind::unfinished) + 1);
  return kNames[raw(kind)];
}

std::string_view to_string(Severity severity) {
  constexpr auto kNames = std::to_array<std::string_view>({"notice", "warning", "critical"});
  static_assert(kNames.size() == raw(Severity::critical) + 1);
  return kNames[raw(severity)];
}

std::string name_and_tid(const Task& task) { return fmt::format("{} ({})", task.comm.view(), raw(task.tid)); }

}  // namespace kreel::analyzer
