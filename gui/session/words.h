// How the viewer words states and times.
#pragma once

#include "analyzer/timeline/track.h"
#include "gui/look/analyzer_names.h"

namespace kreel::gui {

// "sleeping (S)", "waiting for CPU 3", "waiting for a kernel lock"
std::string state_words(TaskState state, TimeKind kind = TimeKind::unknown, Cpu cpu = Cpu::none);
// The same for an exact slice on a thread's track of states.
std::string state_words(const timeline::Slice& slice);
// "1.000000250 s"
std::string time_words(Time time, Time origin);
// "300 ms from 1.20 s"
std::string range_words(TimeRange range, Time origin);

}  // namespace kreel::gui
