// The events that -e names, for analyses that count each event by itself and so must not see it twice.
#pragma once

#include "analyzer/replay/event_match.h"

namespace kreel::analyzer {

struct ChosenEvent : EventMatch {
  // What the selector itself gave, as against what was stored when recording.
  Properties typed;
  std::string typed_filter;

  std::string_view name() const { return attributes.get("alias").value_or(type->name); }
};

// Without selectors, every type of sample that adds something to the others. Where an event was recorded in
// several ways, a selector means the one that was recorded with its filter and attributes, or else the whole
// one, or else all. Throws UsageError.
std::vector<ChosenEvent> choose_events(const TraceInfo& info, const std::vector<std::string>& selectors);

// For a total over `events`, which may overlap. An event of `events[chosen]` that passes one of these filters
// is also an event of another of them, under the same key, and is to be counted there.
std::vector<Filter> counted_elsewhere(const std::vector<ChosenEvent>& events, size_t chosen);

}  // namespace kreel::analyzer
