// Reads a few hundred events around a time and formats them. Only the chunks that are needed are read.
#pragma once

#include "analyzer/replay/selection.h"
#include "analyzer/replay/symbols/symbolizer.h"
#include "analyzer/timeline/track_tile.h"

namespace kreel::analyzer::timeline {

struct EventQuery {
  Selection selection;
  Tid tid = Tid::unknown;  // only this thread's
  // Taken as a selector if it has the form "sys:name" or is an event's name. Otherwise it matches a tid, or
  // any part of the name of the task, the event, the system call or a function in the stack, ignoring case.
  std::string search;
  bool needs_stack = false;
  SymbolOptions symbols;
};

// One formatted event. Control characters in `text` and `fields` are escaped.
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

// Where in the trace the events are that match a query.
struct Matches {
  uint64_t count = 0;
  TrackSet by_cpu;     // the first track has them all, and then comes one for each CPU
  TrackSet by_thread;  // by ThreadId

  const Track& anywhere() const { return by_cpu[0]; }
  const Track& on(Cpu cpu) const { return by_cpu[size_t{raw(cpu)} + 1]; }
};

// `threads` may be null. Throws as read_events does.
Matches find_matches(const TraceReader& trace, const EventQuery& query, const ThreadTable* threads,
                     const Progress& progress = {});

// Whether `text` contains `part`, ignoring ASCII case.
bool mentions(std::string_view text, std::string_view part);

}  // namespace kreel::analyzer::timeline
