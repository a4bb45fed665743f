// Keeps the recorder's own work out of the trace, except for events that analyses of other tasks need.
#pragma once

#include "format/recording/selectors/selector.h"

namespace kreel::recorder {

// Whether an event in the recorder's threads can concern another task: a switch to it, its wakeup, the free
// of its object or the issue of its request. The recorder causes a few of these per wakeup, and not per event
// that it reads, so they cannot cause a feedback loop.
bool is_needed_in_recorder(const EventSelector& selector);

// A kernel filter that rejects what the recorder's present threads do outside interrupts.
std::string own_activity_filter();

}  // namespace kreel::recorder
