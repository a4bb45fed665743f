// Records in a trace that a BPF program filtered the events of a type.
#pragma once

#include "format/model/event_type.h"

namespace kreel {

// Also adds a term to the type's filter, so that analyses treat the type like any other filtered one. The
// term includes the event's name, because one program may pass an event but drop its counterpart.
void mark_bpf_filtered(EventType& type, std::string_view program);
bool is_bpf_filtered(const EventType& type);

}  // namespace kreel
