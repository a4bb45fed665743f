// Event formats for tests: written in a line or two, or read from a kernel.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "format/system/events/event_format.h"

namespace kreel::test {

struct DeclaredField {
  std::string declaration;  // "char comm[16]"
  uint32_t size = 4;
  bool is_signed = false;
};

// The text of an event named "sample", with the common fields and then these, packed from offset 8.
std::string format_text(const std::vector<DeclaredField>& fields, std::string_view print_format = "\"\"");
// The same, parsed as "test:sample".
EventFormat make_format(const std::vector<DeclaredField>& fields, std::string_view print_format = "\"\"");

// Parses the files in `folder` that match a glob, whose first part is the system. Empty if there are none.
std::vector<EventFormat> read_formats(const std::string& folder, std::string_view pattern);
// Those of the running kernel, of the events that match "SYSTEM/NAME". Empty if tracefs cannot be read.
std::vector<EventFormat> kernel_formats(std::string_view events = "*/*");

}  // namespace kreel::test
