// An event can be recorded in part, and in several ways at once. What counts events must admit both.
#pragma once

#include "format/model/trace_info.h"

namespace kreel {

// Whether it was recorded only now and then, with period= or freq=.
bool is_thinned(const EventType& type);

// Warns if a filter or thinning kept some of its events out of the trace. `asked_filter` is one that the user
// has just given, and so need not be told of.
void warn_of_partial_recording(const EventType& type, std::vector<std::string>& warnings,
                               std::string_view asked_filter = "");

// Whether another type of its name has each of its events too.
bool is_repeat(const TraceInfo& info, const EventType& type);

}  // namespace kreel
