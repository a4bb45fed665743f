#pragma once

#include "analyzer/report/report.h"

namespace kreel {

// Appends text as one CSV cell: printable, quoted where it must be, and with an apostrophe before what a
// spreadsheet would run as a formula.
void append_csv_text(std::string& out, std::string_view text);

// All of a report's tables as one: their columns together, after a column `table` if there are several.
// Numbers are as in JSON, and stacks are folded. Facts are left out.
std::string to_csv(const Report& report, bool with_header = true);

}  // namespace kreel
