// The events of a sample of the kernel's allocations, which the recorder's own BPF programs follow to their
// frees.
#pragma once

#include <optional>

#include "format/model/event_type.h"

namespace kreel::allocation_events {

inline constexpr std::string_view kAlloc = "kreel:alloc", kFree = "kreel:free";

// The field `name` of an allocation has its slab cache, or else one of these.
inline constexpr std::string_view kKmalloc = "kmalloc", kPages = "pages", kPerCpu = "percpu";

// The fields are ptr, call_site, bytes_alloc, bytes_req, name, and count: how many allocations this one
// stands for.
EventType make_alloc_type();
// The fields are ptr and flags, which is 1 if no free was seen but the address has been allocated again.
EventType make_free_type();

// Whether the slab cache is one of kmalloc's, such as "kmalloc-cg-1k" or "msg_msg-64". If so, gives its
// objects' size.
std::optional<uint64_t> kmalloc_size_of(std::string_view cache);

}  // namespace kreel::allocation_events
