#include "analyzer/results/finding.h"

#include <fmt/core.h>

#include <array>

#include "format/base/error.h"
#include "format/base/strings.h"

namespace kreel::analyzer {

std::string_view to_string(FindingKind kind) {
  constexpr auto kNames = std::to_array<std::string_view>(
      {"soft-lockup",    "hard-lockup",      "irq-off",       "hung-task",       "kernel-message",
       "slow-interrupt", "slow-disk",        "blocked-task",  "cpu-wait",        "leak",
       "growing-cache",  "growing-memory",   "out-of-memory", "cpu-quota",       "noisy-neighbour",
       "real-time",      "cpu-shortage",     "fork-storm",    "interrupt-storm", "steal",
       "softirqs-off",   "reclaim",          "compaction",    "memory-limit",    "thrashing",
       "stuck-disk",     "dirty-throttling", "journal",       "io-limit",        "frozen-file-system",
       "kernel-lock",    "deadlock",         "user-lock",     "file-lock",       "listen-overflow",
       "retransmits",    "packet-drops",     "lost-events",   "damage",          "unfinished"});
  static_assert(kNames.size() == raw(FindingKind::unfinished) + 1);
  return kNames[raw(kind)];
}

std::string_view to_string(Severity severity) {
  constexpr auto kNames = std::to_array<std::string_view>({"notice", "warning", "critical"});
  static_assert(kNames.size() == raw(Severity::critical) + 1);
  return kNames[raw(severity)];
}

Severity parse_severity(std::string_view text) {
  for (const Severity severity : {Severity::notice, Severity::warning, Severity::critical}) {
    if (to_lower(trim(text)) == to_string(severity)) return severity;
  }
  throw UsageError("expected notice, warning or critical");
}

std::string name_and_tid(const Task& task) { return fmt::format("{} ({})", task.comm.view(), raw(task.tid)); }

}  // namespace kreel::analyzer
