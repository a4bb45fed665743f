// Traces whose events carry a running number, so that a test can tell exactly which ones a file holds.
#pragma once

#include <string>

#include "format/file/read/trace_status.h"

namespace kreel::test {

struct NumberedEvents {
  uint64_t count = 0;
  uint64_t first = 0;
  uint64_t last = 0;
  uint64_t lost = 0;  // as the trace's gaps say
  // Before the last, but not overwritten in a ring, and not at an edge of the trace, where only some CPUs'
  // events are.
  uint64_t missing = 0;
  TraceStatus status;
};

// Reads every event that has the integer field `field`. Throws if the file does not open.
NumberedEvents read_numbered_events(const std::string& path, std::string_view field);

}  // namespace kreel::test
