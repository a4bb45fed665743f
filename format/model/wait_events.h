// The events that describe waits while the recorder does not record every context switch.
#pragma once

#include <string_view>

#include "format/model/event_type.h"

namespace kreel::wait_events {

// The event's task has waited for a long time, until now. BPF programs measure these.
inline constexpr std::string_view kLongWait = "kreel:long_wait";
// Comes just before the kLongWait of a sleep, in the task that ends it. Its one field, `pid`, is the
// sleeper's thread id.
inline constexpr std::string_view kLongWakeup = "kreel:long_wakeup";
// A note with the part of a wait that samples of /proc prove.
inline constexpr std::string_view kSampledWait = "kreel:sampled_wait";

// The same for a wait that was still going on.
inline constexpr std::string_view kOngoingWait = "kreel:ongoing_wait";

// The slots of the three kinds of wait. kLongWait has the first three, and only kOngoingWait has the last.
enum Slot : uint8_t { kState, kFlags, kDuration, kEndedAgo, kSwitches };

EventType make_long_wait_type();
EventType make_long_wakeup_type();
EventType make_sampled_wait_type();
EventType make_ongoing_wait_type();

}  // namespace kreel::wait_events
