#include "analyzer/analyses/lockup/lockup_analysis.h"

#include <fmt/core.h>

#include <algorithm>

#include "analyzer/analyses/lockup/lockup_limits.h"
#include "analyzer/analyses/lockup/lockup_report.h"
#include "format/base/strings.h"
#include "format/base/units.h"

namespace kreel::analyzer {
namespace {

using Watch = LockupDetector::Watch;

LockupKind parse_kind(std::string_view name) {
  for (const LockupKind kind :
       {LockupKind::soft, LockupKind::hard, LockupKind::irq_off, LockupKind::hung_task}) {
    if (to_string(kind) == name) return kind;
  }
  throw UsageError(fmt::format("'{}' is not one of soft, hard, irq-off and hung-task", name));
}

Duration parse_threshold(std::string_view text) {
  const Duration threshold = parse_duration_or_ms(text);
  if (threshold <= Duration::zero()) throw UsageError("a threshold must be longer than 0");
  return threshold;
}

}  // namespace

void LockupAnalysis::declare(Options& options) {
  options.value(
      "--than", "DURATION",
      watch_ == Watch::interrupts
          ? "List periods at least this long (default: 10ms at 999 Hz, 60ms at 37 Hz)"
          : "Minimum duration (default: soft 1s, hung-task 2s, irq-off depends on the sampling rate)",
      store(than_, parse_threshold));
  if (watch_ == Watch::interrupts) return;
  options.value("--kind", "KIND[,KIND]", "Only these kinds: soft, hard, irq-off or hung-task",
                [this](std::string_view text) {
                  for (const std::string_view name : split(text, ','))
                    kinds_.push_back(parse_kind(trim(name)));
                });
}

void LockupAnalysis::start(Replay& replay) {
  const LockupSources sources(replay.info());
  if (watch_ == Watch::interrupts && sources.clock == nullptr)
    throw MissingEvents(replay, "cpu-clock samples of all tasks", "--preset irq-off -a");
  if (!sources.can_see_silent_cpus() && !sources.can_see_soft_lockups() && !sources.has_task_states &&
      !sources.sees_every_switch && sources.console.empty()) {
    throw MissingEvents(replay, "events that show lockups", "--preset lockup -a");
  }
  const size_t first = replay.subscriptions().size();
  detector_.emplace(replay, than_, watch_);
  evidence_.emplace(replay, first);
}

void LockupAnalysis::keep_selected(const Selection& selection, LockupResults& results) const {
  const auto is_unselected = [&](const Lockup& lockup) {
    return !selection.range.touches(lockup.start, lockup.end()) || !selection.has_cpu(lockup.cpu) ||
           !selection.has_task(lockup.task.value_or(Task{})) ||
           (!kinds_.empty() && std::ranges::count(kinds_, lockup.kind) == 0);
  };
  std::erase_if(results.lockups, is_unselected);
  std::erase_if(results.pauses, is_unselected);
  std::erase_if(results.blocked_at_end, is_unselected);
  std::erase_if(results.messages, [&](const KernelMessage& message) {
    return message.claim ? is_unselected(*message.claim) : !selection.range.contains(message.time);
  });
}

void LockupAnalysis::look_for_alerts(Replay& replay) {
  LockupResults results = detector_->results();
  keep_selected(replay.selection(), results);
  for (const Alert& alert : alerts_.new_alerts(replay, results, detector_->thresholds())) announce(alert);
}

Report LockupAnalysis::report(Replay& replay) {
  // Announce the lockups that ended since the last check, because next_interval() will forget them.
  if (has_listener()) look_for_alerts(replay);
  LockupResults results = detector_->results();
  keep_selected(replay.selection(), results);
  const LockupSources& sources = detector_->sources();
  const LockupThresholds& thresholds = detector_->thresholds();
  Report report = make_lockup_report(replay, sources, results);
  report.warnings = lockup_limits(replay.info(), *detector_, results, watch_);
  if (const auto lack = results.lockups.empty() ? evidence_->lack() : std::nullopt) {
    report.tables.front().when_empty = "Nothing could be checked.";
    report.warnings.insert(
        report.warnings.begin(),
        {WarningCode::empty_selection, "the check for lockups had nothing to look at: " + *lack});
  }

  const auto add_fact = [&](bool applies, std::string key, std::string title, Duration value) {
    report.facts.push_back(
        {std::move(key), replay.has_intervals() ? "" : std::move(title), applies ? value : Value{}});
  };
  const bool all = watch_ == Watch::everything;
  add_fact(all && sources.can_see_soft_lockups(), "soft_threshold_ns", "Soft lockup threshold",
           thresholds.soft);
  add_fact(sources.can_see_silent_cpus(), "irq_off_threshold_ns", "Interrupts-off threshold",
           thresholds.irq_off);
  add_fact(all && (sources.has_task_states || sources.sees_every_switch), "hung_task_threshold_ns",
           "Hung task threshold", thresholds.hung);
  add_fact(sources.clock != nullptr, "sample_period_ns", "Sampled every", sources.clock_period);
  add_fact(sources.clock != nullptr, "longest_pause_ns", "", results.longest_pause);
  return report;
}

}  // namespace kreel::analyzer
