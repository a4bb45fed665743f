// Keeps the recorder's own work out of the trace, without hiding what other tasks' events pair with.
#pragma once

#include "format/recording/selectors/selector.h"

namespace kreel::recorder {

// Whether an event in the recorder's threads can be about somebody else: it switches to or wakes another
// task, frees another's object, or issues another's request. The recorder causes a few of these each time
// that it wakes, not for each event that it reads, so they cannot feed on themselves.
bool is_needed_in_recorder(const EventSelector& selector);

// A kernel filter that rejects what the recorder's present threads do outside interrupts.
std::string own_activity_filter();

}  // namespace kreel::recorder
