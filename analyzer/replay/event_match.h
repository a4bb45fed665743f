// Selectors at replay: which of a trace's types they mean, with their filters and attributes.
#pragma once

#include <vector>

#include "format/model/trace_info.h"
#include "format/recording/selectors/filter.h"

namespace kreel::analyzer {

struct EventMatch {
  const EventType* type = nullptr;
  Filter filter;
  Properties attributes;  // those recorded, overridden by the selector's
};

// One match for each type that each event of the selector names. Throws a UsageError, with the position and
// the nearest name, for an unknown field, or for an unknown event that is not `optional`.
std::vector<EventMatch> match_events(const TraceInfo& info, std::string_view selector);

}  // namespace kreel::analyzer
