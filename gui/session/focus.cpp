#include "gui/session/focus.h"

#include <absl/strings/ascii.h>
#include <fmt/core.h>

#include "analyzer/render/text_report.h"
#include "analyzer/timeline/viewport.h"
#include "format/base/strings.h"
#include "format/base/units.h"

namespace kreel::gui {
namespace {

using timeline::task_label;

std::string on_cpu(Cpu cpu) { return cpu == Cpu::none ? "" : fmt::format(" on CPU {}", raw(cpu)); }

std::string waker_words(const timeline::Wakeup& wakeup) {
  switch (wakeup.source) {
    case WakeSource::task:
      return task_label(wakeup.waker);
    case WakeSource::softirq:
      return "a softirq";
    case WakeSource::interrupt:
      return "an interrupt";
    case WakeSource::unknown:
      break;
  }
  return "something that the trace does not name";
}

void describe_span(Focus& focus, const timeline::InspectedSpan& span, Time origin) {
  const bool is_idle = span.task.tid == Tid::idle;
  const std::string length =
      (span.is_whole ? "" : "at least ") + format_duration(timeline::length(span.range));
  focus.title = is_idle
                    ? fmt::format("CPU {} idle for {}", raw(span.cpu), length)
                    : fmt::format("{}: {} for {}", task_label(span.task), state_words(span.state), length);
  focus.notes.push_back("From " + time_words(span.range.begin, origin) +
                        (span.state == TaskState::running ? on_cpu(span.cpu) : ""));
  if (!span.is_whole) focus.notes.emplace_back("The trace does not show both of its ends.");
  focus.range = span.range;
  if (!is_idle) focus.place.tid = span.task.tid;
  if (span.state == TaskState::running || is_idle) focus.place.cpu = span.cpu;
  if (!span.stack.empty())
    focus.sections.push_back({.heading = "Stack when it left the CPU", .stack = span.stack});
}

void describe_event(Focus& focus, const timeline::EventRow& event, Time origin) {
  if (!focus.title.empty()) {
    focus.sections.push_back(
        {.heading = event.type->name + " at " + time_words(event.time, origin), .stack = *event.stack});
    return;
  }
  focus.title = event.type->name;
  focus.notes.push_back("At " + time_words(event.time, origin) + on_cpu(event.cpu) + ", in " +
                        task_label(event.task));
  focus.range = {event.time, event.time};
  focus.place.cpu = event.cpu;
  if (raw(event.task.tid) > 0) focus.place.tid = event.task.tid;
  if (!event.fields.empty()) focus.sections.push_back({.heading = "Fields", .fields = event.fields});
  if (!event.stack->empty()) focus.sections.push_back({.heading = "Stack", .stack = *event.stack});
}

}  // namespace

const CallStack& Focus::stack() const {
  static const CallStack none;
  const auto found =
      std::ranges::find_if(sections, [](const Section& section) { return !section.stack.empty(); });
  return found != sections.end() ? found->stack : none;
}

Focus focus_on(timeline::Inspection inspection, Time origin) {
  Focus focus;
  if (inspection.span) describe_span(focus, *inspection.span, origin);
  if (inspection.event) describe_event(focus, *inspection.event, origin);
  if (const auto& wakeup = inspection.wakeup) {
    focus.sections.push_back(
        {.heading = "Woken by " + waker_words(*wakeup),
         .fields = {{"at", time_words(wakeup->time, origin) + on_cpu(wakeup->cpu)},
                    {"waited", format_duration(elapsed(wakeup->time, wakeup->ran)) + " for a CPU"}},
         .stack = wakeup->stack});
  }
  focus.inspection = std::move(inspection);
  return focus;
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
  if (start != nullptr) focus.range = {*start, *start + (duration != nullptr ? *duration : Duration{})};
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
  if (caption == "CPU" || caption == "TID" || caption == "PID") return caption;
  for (size_t i = 1; i < caption.size(); ++i) caption[i] = absl::ascii_tolower(caption[i]);
  return caption;
}

std::string state_words(TaskState state) {
  constexpr std::array<std::string_view, kTaskStates> kWords{
      "unknown",     "running",  "waiting for a CPU", "sleeping (S)",
      "blocked (D)", "idle (I)", "stopped (T)",       "dead"};
  return std::string(kWords[raw(state)]);
}

std::string time_words(Time time, Time origin) { return format_seconds(elapsed(origin, time)) + " s"; }

}  // namespace kreel::gui
