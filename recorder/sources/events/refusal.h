#pragma once

#include <linux/perf_event.h>

#include "format/base/error.h"

namespace kreel::recorder {

// Why the kernel would not open an event, and what to do about it.
Error explain_refusal(std::string_view name, const perf_event_attr& attr, int code);

// Throws such an explanation if the kernel would not open even the most harmless event.
void require_perf_events();

}  // namespace kreel::recorder
