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

// One match for each of the trace's types that each event of the selector names. Throws a UsageError, with
// the place and the nearest name, for an event that names none (unless it is `optional`) or a field that is
// not there.
std::vector<EventMatch> match_events(const TraceInfo& info, std::string_view selector);

}  // namespace kreel::analyzer
