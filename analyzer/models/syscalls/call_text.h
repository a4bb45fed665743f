#pragma once

#include <optional>
#include <string>
#include <vector>

#include "format/model/event.h"
#include "format/model/trace_info.h"

namespace kreel::analyzer {

// A raw_syscalls event in words, in place of the kernel's "NR 0 (3, 7ffc10, 200, 0, 0, 0)".
struct CallText {
  std::string line;  // "read(fd=3, buf=0x7ffc10, count=512)" or "read = -11 (EAGAIN)"
  std::vector<std::pair<std::string, std::string>> fields;  // the arguments, or the result
};

// Nothing for any other event. All fields of the event must have been decoded.
std::optional<CallText> describe_call(const TraceInfo& info, const Event& event);

}  // namespace kreel::analyzer
