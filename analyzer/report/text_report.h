#pragma once

#include "analyzer/replay/calendar.h"
#include "analyzer/report/report.h"

namespace kreel {

// The characters in UTF-8 text.
size_t width_of(std::string_view text);

// For a terminal: the facts, then the tables in aligned columns. Warnings are left to the caller.
std::string to_text(const Report& report);

// One value on one line, as people read it and safe for a terminal. Empty for a stack, a histogram or a
// table.
std::string to_text(const Value& value, const TimeLabels& times);

}  // namespace kreel
