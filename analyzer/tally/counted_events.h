// The events that -e names, for analyses that count each event by itself and so must not see it twice.
#pragma once

#include "analyzer/replay/event_match.h"

namespace kreel {

struct ChosenEvent : EventMatch {
  // What the selector itself gave, as against what was stored when recording.
  Properties typed;
  std::string typed_filter;

  std::string_view name() const { return attributes.get("alias").value_or(type->name); }
};

// Without selectors, every type of sample. Where an event was recorded in several ways, a selector means the
// one that was recorded with its filter and attributes, or else the whole one, or else all. Throws
// UsageError.
std::vector<ChosenEvent> choose_events(const TraceInfo& info, const std::vector<std::string>& selectors);

}  // namespace kreel
