// How a trace says that a BPF program chose which events of a type were recorded.
#pragma once

#include "format/model/event_type.h"

namespace kreel {

// Adds a term to the type's filter too, so that whatever distrusts a filtered event distrusts this one. The
// term names the event: one program may well pass an event and drop its partner.
void mark_bpf_filtered(EventType& type, std::string_view program);
bool is_bpf_filtered(const EventType& type);

}  // namespace kreel
