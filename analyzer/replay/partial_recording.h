// An event can be recorded in part, or several times over. Analyses that count events must allow for both.
#pragma once

#include "analyzer/results/warning.h"
#include "format/model/trace_info.h"

namespace kreel::analyzer {

// Whether only some of its events were sampled, with period= or freq=.
bool is_thinned(const EventType& type);

// The time between the samples of cpu-clock or task-clock. Nothing if the trace does not state it.
std::optional<Duration> clock_period_of(const EventType& type);
// The same, but nothing for any other type.
std::optional<Duration> sampling_period_of(const EventType& type);
bool is_clock(const EventType& type);
// The type whose samples stand for CPU time; null if there is none.
const EventType* find_cpu_samples(const TraceInfo& info);

// Warns if a filter or sampling kept some of the type's events out of the trace. There is no warning about
// `asked_filter`, which the user has just given.
void warn_of_partial_recording(const EventType& type, Warnings& warnings, std::string_view asked_filter = "");

// The type of this name that has these integer fields, and was neither filtered nor sampled. Prefers one that
// covers the whole machine, and then one with stacks. Null if there is none.
const EventType* find_unfiltered(const TraceInfo& info, std::string_view name,
                                 std::initializer_list<std::string_view> integers = {});

// Whether another type of the same name also has all of this type's events.
bool is_repeat(const TraceInfo& info, const EventType& type);

}  // namespace kreel::analyzer
