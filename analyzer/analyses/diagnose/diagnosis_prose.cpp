#include "analyzer/analyses/diagnose/diagnosis_prose.h"

#include <fmt/core.h>

#include <algorithm>

#include "analyzer/models/kernel/function_roles.h"
#include "analyzer/render/markdown.h"
#include "analyzer/render/text_report.h"
#include "analyzer/replay/replay.h"
#include "analyzer/results/calendar.h"
#include "format/base/printable.h"
#include "format/base/shell_words.h"
#include "format/base/units.h"

namespace kreel::analyzer {
namespace {

using Lines = std::vector<std::string>;

constexpr size_t kMostFaults = 20;
constexpr size_t kMostEffects = 5;
constexpr size_t kMostFrames = 20;

// Writes headings, lines, lists and code for a terminal or as Markdown. It escapes the text that it is given.
class Page {
 public:
  explicit Page(ProseStyle style) : is_markdown_(style == ProseStyle::markdown) {}
  std::string take() { return std::move(out_); }

  void heading(std::string_view text) {
    if (!out_.empty()) out_ += '\n';
    out_ += is_markdown_ ? "### " + markdown_text(text) + '\n' : printable(text) + '\n';
  }
  void line(std::string_view text) {
    out_ += is_markdown_ ? '\n' + markdown_text(text) + '\n' : "   " + printable(text) + '\n';
  }
  void list(const Lines& items) {
    if (is_markdown_ && !items.empty()) out_ += '\n';
    for (const std::string& item : items)
      out_ += is_markdown_ ? "- " + markdown_text(item) + '\n' : "   - " + printable(item) + '\n';
  }
  void code(const Lines& lines) {
    if (is_markdown_) {
      out_ += '\n' + markdown_block(lines);
      return;
    }
    for (const std::string& text : lines) out_ += "       " + printable(text) + '\n';
  }

 private:
  bool is_markdown_;
  std::string out_;
};

std::string command_line(const std::string& program, const Lines& words) {
  return words.empty() ? program : program + " " + shell_words(words);
}

Lines shortened(Lines lines, size_t most) {
  if (lines.size() <= most + 1) return lines;
  const size_t more = lines.size() - most;
  lines.resize(most);
  lines.push_back("... and " + format_count(more) + " more");
  return lines;
}

std::string when(const Finding& finding, const Replay& replay) {
  const std::string start = to_text(finding.start, replay.time_labels());
  const std::string clock =
      replay.selection().is_by_clock ? "" : format_wall_time(replay.info().wall_clock, finding.start);
  return fmt::format("{} {}{}{}", finding.end > finding.start ? "From" : "At", start,
                     clock.empty() ? "" : " [" + clock + "]",
                     finding.end > finding.start ? " to " + to_text(finding.end, replay.time_labels()) : "");
}

Lines evidence(const Fault& fault) {
  Lines lines = fault.cause.evidence;
  if (fault.repeats.empty()) return lines;
  Duration total{};
  for (const TimeRange& repeat : fault.repeats)
    total = std::min(total + elapsed(repeat.begin, repeat.end), kEndOfTime.time_since_epoch());
  lines.push_back(
      fmt::format("it happened {}{}, for another {}", format_count(fault.repeats.size(), "more time"),
                  fault.cause.resource.empty() ? " in that function" : "", format_duration(total)));
  return lines;
}

Lines frames(const CallStack& stack) {
  Lines lines;
  for (const NamedFrame& frame : stack) {
    if (!has_role(frame, FunctionRole::tracing)) lines.push_back(describe(frame));
  }
  return shortened(std::move(lines), kMostFrames);
}

void add_fault(Page& page, size_t rank, const Fault& fault, const Replay& replay) {
  page.heading(fmt::format("{}. {}: {}", rank, to_string(fault.cause.severity), fault.cause.summary));
  page.line(when(fault.cause, replay) + (fault.file.empty() ? "" : ", in " + fault.file));
  page.list(evidence(fault));
  Lines wakers, effects;
  for (const WakeLink& link : fault.wakers) wakers.push_back(describe(link));
  for (const Finding& effect : fault.effects) effects.push_back(effect.summary);
  if (!wakers.empty()) page.line("Chain of wakeups (the last is the likely cause):");
  page.list(wakers);
  if (!effects.empty()) page.line("Probably the same fault:");
  page.list(shortened(std::move(effects), kMostEffects));
  const auto labelled = [&](std::string_view label, const Lines& lines) {
    if (lines.empty() || lines[0].empty()) return;
    page.line(label);
    page.code(lines);
  };
  if (!fault.cause.advice.empty()) page.line("Next step: " + fault.cause.advice);
  labelled("Stack:", frames(fault.cause.stack));
  labelled("To see more:", {command_for_more(fault, replay)});
  labelled("To record who allocates it:", {command_to_record(fault)});
}

void add_checks(Page& page, const std::vector<Check>& checks) {
  Lines checked, limits, idle, commands;
  size_t width = 0;
  for (const Check& check : checks)
    width = std::max(width, check.ran || check.notes.empty() ? 0 : check.name.size());
  for (const Check& check : checks) {
    if (check.ran) checked.push_back(check.name + ": " + check.what);
    if (!check.lack.empty()) idle.push_back(check.name + ": " + check.lack);
    for (const std::string& note : check.notes) {
      check.ran ? limits.push_back(check.name + ": " + note)
                : commands.push_back(fmt::format("{:<{}}  {}", check.name, width, note));
    }
  }
  if (!checked.empty()) page.heading("Checked");
  page.list(checked);
  if (!limits.empty()) page.heading("Limits of these checks");
  page.list(limits);
  if (!idle.empty()) page.heading("Not checked, because there was nothing to look at");
  page.list(idle);
  if (commands.empty()) return;
  page.heading("Not checked, because the trace lacks the events; these commands record them");
  page.code(commands);
}

void introduce(Page& page, const Replay& replay) {
  const TraceInfo& info = replay.info();
  const std::string clock = format_wall_time(info.wall_clock, replay.origin());
  page.heading("kreel diagnose");
  page.line(fmt::format("{}{} on Linux {} ({}, {}){}",
                        format_duration(elapsed(replay.origin(), replay.observed_end())),
                        info.host.empty() ? "" : " of " + info.host, info.kernel_release, info.architecture,
                        format_count(info.cpus.size(), "CPU"), clock.empty() ? "" : ", from " + clock));
  page.list(texts_of(replay.warnings()));
}

}  // namespace

std::string command_for_more(const Fault& fault, const Replay& replay) {
  if (fault.cause.command.empty()) return "";
  Lines words = fault.cause.command;
  words.push_back(!fault.file.empty()        ? fault.file
                  : replay.trace().is_file() ? replay.trace().name()
                                             : "FILE");
  return command_line("kreel", words);
}

std::string command_to_record(const Fault& fault) {
  return fault.record.empty() ? "" : command_line("kreel-record", fault.record);
}

std::string to_prose(const Diagnosis& diagnosis, const Replay& replay, ProseStyle style) {
  Page page(style);
  if (style == ProseStyle::markdown) introduce(page, replay);
  const std::vector<Fault>& faults = diagnosis.faults;
  const bool has_checked = std::ranges::any_of(diagnosis.checks, &Check::ran);
  if (faults.empty())
    page.heading(has_checked ? "Result: nothing found." : "Result: nothing could be checked.");
  for (size_t i = 0; i < std::min(faults.size(), kMostFaults); ++i) add_fault(page, i + 1, faults[i], replay);
  if (faults.size() > kMostFaults)
    page.heading("... and " + format_count(faults.size() - kMostFaults, "less severe finding") +
                 "; --json lists them all");
  if (!replay.has_intervals() || !has_checked) add_checks(page, diagnosis.checks);
  return page.take();
}

}  // namespace kreel::analyzer
