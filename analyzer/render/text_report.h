#pragma once

#include "analyzer/results/calendar.h"
#include "analyzer/results/report.h"

namespace kreel::analyzer {

// For a terminal: the facts, then the tables in aligned columns. Warnings are left to the caller.
std::string to_text(const Report& report);

// One value on one line, as people read it and safe for a terminal. Empty for a stack, a histogram or a
// table.
std::string to_text(const Value& value, const TimeLabels& times);

}  // namespace kreel::analyzer
