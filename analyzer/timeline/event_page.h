// A few hundred events around a time, ready to show. Reads only the chunks that it needs to find them.
#pragma once

#include "analyzer/replay/selection.h"
#include "analyzer/replay/symbols/symbolizer.h"
#include "analyzer/timeline/sheet.h"

namespace kreel::analyzer::timeline {

struct EventQuery {
  Selection selection;
  Tid tid = Tid::unknown;  // only this thread's
  // A selector, if it has the form "sys:name" or is an event's name. Anything else is a tid, or part of the
  // name of the task or of a function in the stack, in any case.
  std::string search;
  bool needs_stack = false;
  SymbolOptions symbols;
};

// Its texts are printable.
struct EventRow {
  Time time{};
  Cpu cpu = Cpu::none;
  Task task;
  const EventType* type = nullptr;  // lives as long as the reader
  std::string text;
  std::vector<std::pair<std::string, std::string>> fields;
  std::shared_ptr<const CallStack> stack;  // never null

  bool is_same(const EventRow& other) const {
    return time == other.time && cpu == other.cpu && type == other.type && text == other.text;
  }
};

struct EventPage {
  std::vector<EventRow> rows;
  size_t anchor = 0;  // the first row at or after the time that was asked for; rows.size() if there is none
  bool has_earlier = false;
  bool has_later = false;
};

// Up to `before` events before `time`, and up to `after` from it on. Throws a UsageError for a bad selector.
EventPage read_events(const TraceReader& trace, const EventQuery& query, Time time, size_t before,
                      size_t after, const Progress& progress = {});

// Whether `text` holds `part`, whatever the case of its ASCII letters.
bool mentions(std::string_view text, std::string_view part);

}  // namespace kreel::analyzer::timeline
