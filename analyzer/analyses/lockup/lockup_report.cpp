#include "analyzer/analyses/lockup/lockup_report.h"

#include <fmt/core.h>

#include <algorithm>

#include "analyzer/models/kernel/kernel_frames.h"
#include "analyzer/replay/history.h"
#include "analyzer/replay/replay.h"
#include "analyzer/results/value.h"
#include "format/base/strings.h"
#include "format/base/units.h"

namespace kreel::analyzer {
namespace {

using namespace std::chrono_literals;

constexpr size_t kMostLockupFindings = 200;

// A lockup with its most common stack trace resolved to function names.
struct NamedLockup {
  const Lockup& lockup;
  CallStack stack;
  uint64_t stack_samples;
  std::string function;
};

NamedLockup name(Replay& replay, const Lockup& lockup) {
  StackTally::Dominant dominant = lockup.stacks.dominant(replay);
  CallStack stack = interrupted_part(std::move(dominant.stack));
  std::string function = culprit(stack);
  return {lockup, std::move(stack), dominant.samples, std::move(function)};
}

// How long a lockup must last before the kernel's own detector reports it.
Duration kernel_limit(const LockupSources& sources, LockupKind kind) {
  if (kind == LockupKind::hung_task) return sources.hung_task_timeout;
  return kind == LockupKind::soft ? 2 * sources.watchdog_thresh : sources.watchdog_thresh;
}

bool is_near_miss(const LockupSources& sources, const Lockup& lockup) {
  return !lockup.kernel_reported && !lockup.ongoing && !lockup.began_earlier &&
         lockup.duration < kernel_limit(sources, lockup.kind);
}

std::string remarks(const LockupSources& sources, const Lockup& lockup) {
  std::vector<std::string> words;
  if (lockup.began_earlier) words.emplace_back("began earlier");
  if (lockup.ongoing) words.emplace_back("ongoing");
  if (lockup.kernel_reported) words.emplace_back("reported by the kernel");
  if (lockup.kind == LockupKind::soft && is_near_miss(sources, lockup)) words.emplace_back("near miss");
  if (!lockup.certain()) words.push_back(fmt::format("not certain: {}", lockup.doubt));
  return join(words, "; ");
}

Table lockup_table() {
  return {.key = "lockups",
          .columns = {{"kind", "KIND", kKey},
                      {"cpu", "CPU", kKey},
                      {"start_ns", "START", kKey},
                      {"duration_ns", "DURATION", kMeasure},
                      {"pid", "", kKey},
                      {"tid", "TID", kKey},
                      {"comm", "TASK", kKey},
                      {"function", "FUNCTION"},
                      {"ongoing", ""},
                      {"began_earlier", ""},
                      {"certain", ""},
                      {"doubt", ""},
                      {"near_miss", ""},
                      {"kernel_reported", ""},
                      {"waited_ns", "", kMeasure},
                      {"samples", "", kMeasure},
                      {"stack_samples", "", kMeasure},
                      {"remark", "REMARKS"},
                      {"stack", "STACK"}},
          .when_empty = "No lockups found.",
          .is_ranked = true};
}

std::vector<Value> lockup_row(const LockupSources& sources, const NamedLockup& named) {
  const Lockup& lockup = named.lockup;
  const Task task = lockup.task.value_or(Task{});
  return {to_string(lockup.kind),
          lockup.cpu,
          lockup.start,
          lockup.duration,
          task.pid,
          task.tid,
          lockup.task ? Value{task.comm.view()} : Value{},
          text_or_null(named.function),
          lockup.ongoing,
          lockup.began_earlier,
          lockup.certain(),
          text_or_null(lockup.doubt),
          is_near_miss(sources, lockup),
          lockup.kernel_reported,
          lockup.waited,
          lockup.stacks.samples(),
          named.stack_samples,
          text_or_null(remarks(sources, lockup)),
          named.stack};
}

Table pause_table(Replay& replay, const std::vector<Lockup>& pauses) {
  Table table{.key = "pauses",
              .title = "Pauses, probably caused by a virtual machine's host or by the firmware",
              .columns = {{"cpu", "CPU", kKey},
                          {"start_ns", "START", kKey},
                          {"duration_ns", "DURATION", kMeasure},
                          {"function", "ENDED IN"},
                          {"reason", "WHY IT IS NOT A LOCKUP", kKey}},
              .is_ranked = true};
  for (const Lockup& pause : pauses) {
    table.rows.push_back(
        {pause.cpu, pause.start, pause.duration, text_or_null(name(replay, pause).function), pause.doubt});
  }
  return table;
}

Table blocked_task_table(Replay& replay, const std::vector<Lockup>& blocked_at_end) {
  Table table{.key = "blocked_at_end",
              .title = "Tasks last seen in state D; the trace does not show how long they were blocked",
              .columns = {{"tid", "TID", kKey},
                          {"comm", "TASK", kKey},
                          {"start_ns", "FIRST SEEN", kKey},
                          {"function", "FUNCTION"},
                          {"stack", ""}},
              .is_ranked = true};
  for (const Lockup& task : blocked_at_end) {
    const NamedLockup named = name(replay, task);
    table.rows.push_back(
        {task.task->tid, task.task->comm.view(), task.start, text_or_null(named.function), named.stack});
  }
  return table;
}

Table message_table(const std::vector<KernelMessage>& messages) {
  Table table{.key = "kernel_messages",
              .title = "The kernel's own messages",
              .columns = {{"time_ns", "TIME", kKey}, {"text", "MESSAGE"}}};
  for (const KernelMessage& message : messages) table.rows.push_back({message.time, message.text});
  return table;
}

std::string summarize(const NamedLockup& named, std::string_view if_ongoing) {
  const Lockup& lockup = named.lockup;
  const std::string length =
      (lockup.ongoing || lockup.began_earlier ? "at least " : "") + format_duration(lockup.duration);
  const std::string place = named.function.empty() ? "" : " in " + named.function;
  const std::string task = lockup.task ? name_and_tid(*lockup.task) : "";
  const std::string_view still = lockup.ongoing ? if_ongoing : "";
  if (lockup.kind == LockupKind::hung_task)
    return fmt::format("{} was blocked{} for {}{}", task, place, length, still);
  return fmt::format("CPU {} {}{} for {}{}{}", raw(lockup.cpu),
                     lockup.kind == LockupKind::soft
                         ? (lockup.certain() ? "was stuck" : "was probably stuck")
                         : (lockup.certain() ? "had interrupts off" : "probably had interrupts off"),
                     place, length, task.empty() ? "" : ", in task " + task, still);
}

std::vector<std::string> evidence(const LockupSources& sources, const NamedLockup& named) {
  const Lockup& lockup = named.lockup;
  std::vector<std::string> lines;
  if (lockup.waited) {
    lines.push_back("the scheduler wanted to switch tasks for " + format_duration(*lockup.waited));
  } else if (lockup.kind == LockupKind::hung_task) {
    lines.emplace_back("it was in uninterruptible sleep (state D) and did not run");
  } else if (lockup.kind != LockupKind::soft) {
    lines.push_back("a timer that is due every " + format_duration(sources.heartbeat_period()) +
                    " did not fire");
  }
  if (lockup.stacks.samples() > 1) {
    lines.push_back(fmt::format("{} of {} have the stack below", format_count(named.stack_samples),
                                format_count(lockup.stacks.samples(), "sample")));
  }
  if (lockup.kernel_reported) lines.emplace_back("the kernel logged it too");
  if (is_near_miss(sources, lockup) && lockup.kind != LockupKind::irq_off) {
    lines.push_back("the kernel would have complained only after " +
                    format_duration(kernel_limit(sources, lockup.kind)));
  }
  if (!lockup.certain()) lines.push_back(fmt::format("not certain: {}", lockup.doubt));
  return lines;
}

Finding make_finding(const LockupSources& sources, const NamedLockup& named, bool is_cut) {
  const Lockup& lockup = named.lockup;
  const bool is_hung = lockup.kind == LockupKind::hung_task;
  const bool is_grave = lockup.duration >= 1s && !(is_hung && is_near_miss(sources, lockup));
  constexpr std::array kByLockupKind{FindingKind::soft_lockup, FindingKind::hard_lockup, FindingKind::irq_off,
                                     FindingKind::hung_task};
  Finding finding{
      .kind = kByLockupKind[raw(lockup.kind)],
      .severity = is_grave ? Severity::critical : Severity::warning,
      // Certain lockups rank above uncertain ones.
      .weight = std::chrono::duration<double>(lockup.duration).count() / (lockup.certain() ? 1 : 2),
      .summary = summarize(named, is_cut ? "; this trace was cut, and does not show whether it recovered"
                                         : ", and had not recovered when the trace ended"),
      .start = lockup.start,
      .end = lockup.end(),
      .cpu = is_hung ? Cpu::none : lockup.cpu,
      .tid = lockup.task ? lockup.task->tid : Tid::unknown,
      .evidence = evidence(sources, named),
      .stack = named.stack};
  finding.command = {"lockup", is_hung ? "--pid" : "--cpu",
                     is_hung ? std::to_string(raw(finding.tid)) : std::to_string(raw(lockup.cpu))};
  return finding;
}

Finding make_finding(const KernelMessage& message) {
  return {.kind = FindingKind::kernel_message,
          .summary = "The kernel reported: " + message.text,
          .start = message.time,
          .end = message.time,
          .command = {"trace", "-e", "printk:console"},
          .origin = message.text};
}

}  // namespace

bool stands_out(const Lockup& lockup, Duration longest_pause) {
  if (lockup.certain() || lockup.kernel_reported) return true;
  // After a long pause the second test is the easier one to pass, and the first could overflow.
  return (longest_pause < 200ms && lockup.duration >= 50ms + 8 * longest_pause) ||
         lockup.duration >= std::max<Duration>(200ms, longest_pause + longest_pause / 2);
}

std::string describe_now(Replay& replay, const Lockup& lockup) {
  return summarize(name(replay, lockup), ", and has not recovered yet");
}

Report make_lockup_report(Replay& replay, const LockupSources& sources, const LockupResults& results) {
  Report report;
  Table lockups = lockup_table();
  for (const Lockup& lockup : results.lockups) {
    const NamedLockup named = name(replay, lockup);
    lockups.rows.push_back(lockup_row(sources, named));
    if (report.findings.size() < kMostLockupFindings && stands_out(lockup, results.longest_pause))
      report.findings.push_back(make_finding(sources, named, replay.info().settings.has(history::kCut)));
  }
  for (const KernelMessage& message : results.messages) {
    if (!message.claim && report.findings.size() < 2 * kMostLockupFindings)
      report.findings.push_back(make_finding(message));
  }
  report.tables = {std::move(lockups), message_table(results.messages),
                   blocked_task_table(replay, results.blocked_at_end), pause_table(replay, results.pauses)};
  return report;
}

}  // namespace kreel::analyzer
