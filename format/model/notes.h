// Notes are what kreel itself puts on the timeline. They are stored as events, on Cpu::none, so that
// whatever orders, cuts or exports events handles them too.
#pragma once

#include <string_view>

#include "format/model/event_type.h"

namespace kreel {

enum class Note : uint8_t {
  task_start,  // the event's task was forked; fields parent_pid, parent_tid
  task_exec,   // the event's task, under its new name, ran exec; no fields
  task_exit,   // no fields
  task_state,  // the event's task as /proc showed it, with its kernel stack; fields state (the letter, as an
               // integer) and switches (its context switches so far: equal counts prove that it did not run)
  mark,        // field text
  counter,     // fields group ("slab"), name ("dentry.bytes") and value
};
inline constexpr size_t kNoteKinds = 6;

// "kreel:task_start" and so on.
std::string_view note_name(Note note);

// The type for TraceInfo::add_type. Its fields are in the order given above.
EventType make_note_type(Note note);

}  // namespace kreel
