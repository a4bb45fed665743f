// An event can be recorded in part, and in several ways at once. What counts events must admit both.
#pragma once

#include "analyzer/results/warning.h"
#include "format/model/trace_info.h"

namespace kreel::analyzer {

// Whether it was recorded only now and then, with period= or freq=.
bool is_thinned(const EventType& type);

// Warns if a filter or thinning kept some of its events out of the trace. `asked_filter` is one that the user
// has just given, and so need not be told of.
void warn_of_partial_recording(const EventType& type, Warnings& warnings, std::string_view asked_filter = "");

// The type of this name that has these integer fields and of which no event was left out by a filter or by
// sampling. Of several, one that covers the whole machine, and then one with stacks. Null if there is none.
const EventType* find_unfiltered(const TraceInfo& info, std::string_view name,
                                 std::initializer_list<std::string_view> integers = {});

// Whether another type of its name has each of its events too.
bool is_repeat(const TraceInfo& info, const EventType& type);

}  // namespace kreel::analyzer
