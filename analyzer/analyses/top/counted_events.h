// Resolves -e for the analyses that count single events, and so must not see an event twice.
#pragma once

#include "analyzer/replay/event_match.h"

namespace kreel::analyzer {

struct ChosenEvent : EventMatch {
  // The attributes and filter in the user's selector, without those that were stored when recording.
  Properties typed;
  std::string typed_filter;

  std::string_view name() const { return attributes.get("alias").value_or(type->name); }
};

// Without selectors, returns every sample type that does not just repeat another. If an event was recorded in
// several ways, a selector chooses the recording with the same filter and attributes, or else the unfiltered
// one, or else all of them. Throws UsageError.
std::vector<ChosenEvent> choose_events(const TraceInfo& info, const std::vector<std::string>& selectors);

// Avoids double counting in a total over `events`, which may overlap. If an event of `events[chosen]` passes
// one of the returned filters, another entry with the same key counts it.
std::vector<Filter> counted_elsewhere(const std::vector<ChosenEvent>& events, size_t chosen);

}  // namespace kreel::analyzer
