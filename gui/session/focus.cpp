#include "gui/session/focus.h"

#include <absl/strings/ascii.h>
#include <fmt/core.h>

#include "analyzer/render/text_report.h"
#include "analyzer/timeline/viewport.h"
#include "format/base/strings.h"
#include "format/base/units.h"
#include "gui/session/words.h"

namespace kreel::gui {

void Focus::Section::add_link(std::string text, const timeline::Spot& spot) {
  links[fields.size()] = spot;
  fields.emplace_back("", std::move(text));
}

const CallStack& Focus::stack() const {
  static const CallStack none;
  const auto found =
      std::ranges::find_if(sections, [](const Section& section) { return !section.stack.empty(); });
  return found != sections.end() ? found->stack : none;
}

Focus focus_on(const Finding& finding) {
  Focus focus{.title = finding.summary,
              .place = {finding.cpu, finding.tid},
              .range = TimeRange{finding.start, std::max(finding.start, finding.end)}};
  Focus::Section evidence{.heading = "Evidence"};
  for (const std::string& line : finding.evidence) evidence.fields.emplace_back("", line);
  if (!finding.command.empty()) evidence.fields.emplace_back("", "More: kreel " + join(finding.command, " "));
  if (!evidence.fields.empty()) focus.sections.push_back(std::move(evidence));
  if (!finding.stack.empty()) focus.sections.push_back({.heading = "Stack", .stack = finding.stack});
  return focus;
}

Focus focus_on(const Annotation& note, Time origin) {
  const bool is_instant = note.range.begin == note.range.end;
  return {.title = note.text,
          .notes = {is_instant ? "A note at " + time_words(note.range.begin, origin)
                               : "A note on " + range_words(note.range, origin),
                    "N changes it, and Delete removes it."},
          .range = note.range,
          .note = note};
}

Focus focus_on(const timeline::CriticalPath& path, const timeline::ThreadTable& threads) {
  constexpr size_t kMostListed = 30;
  const TimeRange range{path.steps.front().range.begin, path.steps.back().range.end};
  const Task& waiter = threads[path.waiter].task;
  Focus focus{.title = fmt::format("What {} really waited for, in {}", timeline::task_label(waiter),
                                   format_duration(timeline::length(range))),
              .notes = {"The timeline shows only the threads on this critical path, until you press Escape."},
              .sections = {{.heading = "The longest first"}},
              .place = {.tid = waiter.tid},
              .range = range};
  for (const auto& [step, time] : sum_steps(path)) {
    if (focus.sections[0].fields.size() == kMostListed) break;
    const Task& task = threads[step.thread].task;
    focus.sections[0].add_link(fmt::format("{}: {} {}", format_duration(time), timeline::task_label(task),
                                           state_words(step.state, step.kind)),
                               {{.tid = task.tid}, step.range.begin + timeline::length(step.range) / 2});
  }
  return focus;
}

Focus focus_on(const timeline::RangeSummary& summary, Time origin) {
  using timeline::CpuUser;
  Focus focus{.title = range_words(summary.window, origin)};
  if (!summary.lack.empty()) focus.notes.push_back(summary.lack);
  const auto add = [&](const std::string& heading, const Table& table, size_t most, const auto& words) {
    Focus::Section section{.heading = heading};
    for (size_t row = 0; row < std::min(table.rows.size(), most); ++row) {
      section.fields.emplace_back("", words([&](std::string_view key) {
                                    const Value* value = find_cell(table, row, key);
                                    return value != nullptr && !value->is_null() ? to_text(*value, origin)
                                                                                 : "";
                                  }));
    }
    if (!section.fields.empty()) focus.sections.push_back(std::move(section));
  };
  const auto time = [](const auto& cell, std::string_view key) {
    return (cell("estimated") == "yes" ? "about " : "") + cell(key);
  };
  const auto cause = [&](const auto& cell) {
    const std::string who = cell("comm").empty() ? "" : cell("comm") + " " + cell("tid") + ": ";
    return who + time(cell, "time_ns") + " " + cell("kind") + (cell("by").empty() ? "" : ", " + cell("by")) +
           (cell("inferred") == "yes" ? " (inferred)" : "");
  };
  const auto use = [&](const auto& cell) {
    return time(cell, "running_ns") + " " + cell("name") + (cell("tid").empty() ? "" : " " + cell("tid"));
  };
  Table causes = why_table(summary, "causes");
  std::erase_if(causes.rows, [](const std::vector<Value>& row) { return *row.front().get<double>() < 1; });
  add("Where the threads' time went", causes, 5, cause);
  const Table chain = why_table(summary, "chain");
  add(chain.title.substr(0, chain.title.find(" meanwhile")), chain, 8, cause);
  if (const Table cgroups = cpu_use_table(summary, CpuUser::cgroup); cgroups.rows.size() > 1)
    add("CPU time by cgroup", cgroups, 3, use);
  add("CPU time by process", cpu_use_table(summary, CpuUser::process), 3, use);
  add("CPU time by thread", cpu_use_table(summary, CpuUser::thread), 3, use);
  return focus;
}

const Value* find_cell(const Table& table, size_t row, std::string_view key) {
  const auto column =
      static_cast<size_t>(std::ranges::find(table.columns, key, &Column::key) - table.columns.begin());
  return column < table.rows[row].size() ? &table.rows[row][column] : nullptr;
}

Focus focus_on(const Table& table, size_t row, Time origin) {
  Focus focus{.sections = {{.heading = "Fields"}}};
  for (size_t i = 0; i < table.columns.size(); ++i) {
    const Column& column = table.columns[i];
    const Value& value = table.rows[row][i];
    const std::string text = to_text(value, origin);
    if (const auto* stack = value.get<CallStack>(); stack != nullptr && !stack->empty()) {
      focus.sections.insert(focus.sections.end() - 1, {.heading = column_caption(column), .stack = *stack});
    } else if (!column.title.empty() && !value.is_null() && !text.empty()) {
      focus.sections.back().fields.emplace_back(column_caption(column), text);
      if (focus.title.empty()) focus.title = text;
    }
  }
  const Time* start = cell_as<Time>(table, row, "start_ns");
  if (start == nullptr) start = cell_as<Time>(table, row, "time_ns");
  const auto* duration = cell_as<Duration>(table, row, "duration_ns");
  if (start != nullptr)
    focus.range = {
        *start, *start + std::min(duration != nullptr ? *duration : Duration{}, elapsed(*start, kEndOfTime))};
  if (duration != nullptr) focus.title += ": " + format_duration(*duration);
  if (const auto* cpu = cell_as<Identifier>(table, row, "cpu"))
    focus.place.cpu = Cpu{static_cast<uint32_t>(cpu->number)};
  if (const auto* tid = cell_as<Identifier>(table, row, "tid"))
    focus.place.tid = Tid{static_cast<int32_t>(tid->number)};
  return focus;
}

std::string stack_lines(const CallStack& stack) {
  std::string text;
  for (const NamedFrame& frame : stack) text += describe(frame) + "\n";
  return text;
}

std::string column_caption(const Column& column) {
  std::string caption = column.title.empty() ? column.key : column.title;
  if (caption == column.key || caption == "TID" || caption == "PID") return caption;
  const size_t cpu = caption.find("CPU");
  for (size_t i = 1; i < caption.size(); ++i) caption[i] = absl::ascii_tolower(caption[i]);
  if (cpu != std::string::npos) caption.replace(cpu, 3, "CPU");
  return caption;
}

}  // namespace kreel::gui
