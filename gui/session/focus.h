// The one thing that the user has picked, wherever it was picked: a span, an event, a finding, a table's row.
#pragma once

#include "analyzer/results/report.h"
#include "analyzer/timeline/inspection.h"
#include "gui/look/analyzer_names.h"

namespace kreel::gui {

// Its texts are raw: they may hold any byte.
struct Focus {
  struct Section {
    std::string heading;
    std::vector<std::pair<std::string, std::string>> fields;
    CallStack stack;
  };

  std::string title;
  std::vector<std::string> notes;
  std::vector<Section> sections;

  // Either row, or both, or neither.
  timeline::Place place;
  std::optional<TimeRange> range;  // of no length for an instant
  bool is_about_task = false;      // so its thread's row matters more than its CPU's
  std::optional<timeline::Inspection> inspection;

  // The first that it has; empty if none.
  const CallStack& stack() const;
};

// Something to point out on the timeline.
struct Flag {
  std::string label;
  Severity severity = Severity::notice;
  Focus focus;   // has a range
  int lane = 0;  // set by the session, so that flags seldom cover each other
};

// Times are shown as counted from `origin`.
Focus focus_on(timeline::Inspection inspection, Time origin);
Focus focus_on(const Finding& finding);
// Placed by the row's columns start_ns or time_ns, duration_ns, cpu and tid.
Focus focus_on(const Table& table, size_t row, Time origin);

// Null if there is no such column, or the cell holds another type.
const Value* find_cell(const Table& table, size_t row, std::string_view key);
template <typename T>
const T* cell_as(const Table& table, size_t row, std::string_view key) {
  const Value* value = find_cell(table, row, key);
  return value != nullptr ? value->get<T>() : nullptr;
}

// A frame on each line.
std::string stack_lines(const CallStack& stack);
// "Start" for "START".
std::string column_caption(const Column& column);
// "sleeping (S)"
std::string state_words(TaskState state);
// "1.000000250 s"
std::string time_words(Time time, Time origin);

}  // namespace kreel::gui
