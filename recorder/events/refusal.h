#pragma once

#include <linux/perf_event.h>

#include "format/base/error.h"

namespace kreel {

// Why the kernel would not open an event, and what to do about it.
Error explain_refusal(std::string_view name, const perf_event_attr& attr, int code);

}  // namespace kreel
