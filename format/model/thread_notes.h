// The notes that say how an active thread spent its time, and who held the locks that it waited for. The
// recorder reads them from /proc. docs/reference/format.md describes each field.
#pragma once

#include "format/model/event_type.h"

namespace kreel::thread_notes {

// The kernel's own account of one thread over a period of about a second.
enum TimeSlot : uint8_t { kPeriod, kPeriodEndedAgo, kRunning, kRunnable, kRuns, kPriority, kCpu };
EventType make_time_type();

// One place in which the thread was found asleep. It comes just before the note of its period.
enum SleepSlot : uint8_t { kSleepState, kSamples, kWeight };
EventType make_sleep_type();

// The thread was waiting for a lock. A holder's note comes just before it.
enum class Lock : uint8_t { mutex, rwsem, mmap_lock, user_mutex, file };
enum LockSlot : uint8_t { kLock, kHolder, kIsShared, kWaiterRuns, kSeenAgo };
EventType make_lock_wait_type();
// Its one field is the holder's state.
EventType make_lock_holder_type();

// Priorities count as in sched_switch: the lower, the more urgent.
inline constexpr int kLeastRealTime = 99, kUsualPriority = 120, kLowestPriority = 139;

}  // namespace kreel::thread_notes
