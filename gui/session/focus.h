// The item that the user has picked in any view: a span, a call, a request, an event, a finding, a note or a
// table row.
#pragma once

#include <map>

#include "analyzer/models/annotations/annotations.h"
#include "analyzer/timeline/critical_path.h"
#include "analyzer/timeline/inspection.h"
#include "analyzer/timeline/range_summary.h"
#include "gui/look/analyzer_names.h"

namespace kreel::gui {

// Its strings are not escaped, and may contain any byte.
struct Focus {
  struct Section {
    std::string heading;
    std::vector<std::pair<std::string, std::string>> fields;
    CallStack stack;
    std::map<size_t, timeline::Spot> links;  // where some of the fields lead, by their position

    void add_link(std::string text, const timeline::Spot& spot);
  };

  std::string title;
  std::vector<std::string> notes;
  std::vector<Section> sections;

  // Names any number of rows: a CPU's, a thread's and a disk's.
  timeline::Place place;
  std::optional<TimeRange> range;  // zero length for an instant
  bool is_about_task = false;      // reveal the thread's row rather than the CPU's
  std::optional<timeline::Inspection> inspection;
  std::optional<Annotation> note;

  // The first non-empty stack among the sections, or an empty one.
  const CallStack& stack() const;
};

// Something to point out on the timeline.
struct Flag {
  std::string label;
  Severity severity = Severity::notice;
  Focus focus;  // its range is always set
};

// Times are shown as counted from `origin`.
Focus focus_on(timeline::Inspection inspection, Time origin);
Focus focus_on(const Finding& finding);
Focus focus_on(const Annotation& note, Time origin);
Focus focus_on(const timeline::CriticalPath& path, const timeline::ThreadTable& threads);
Focus focus_on(const timeline::RangeSummary& summary, Time origin);
// The place and time come from the row's columns start_ns or time_ns, duration_ns, cpu and tid.
Focus focus_on(const Table& table, size_t row, Time origin);

// Null if there is no such column, or the cell holds another type.
const Value* find_cell(const Table& table, size_t row, std::string_view key);
template <typename T>
const T* cell_as(const Table& table, size_t row, std::string_view key) {
  const Value* value = find_cell(table, row, key);
  return value != nullptr ? value->get<T>() : nullptr;
}

// Formats a stack with one frame on each line.
std::string stack_lines(const CallStack& stack);
// Turns a title such as "START" into "Start".
std::string column_caption(const Column& column);

}  // namespace kreel::gui
