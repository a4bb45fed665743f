#pragma once

#include "analyzer/results/report.h"

namespace kreel::analyzer {

// All of a report's tables as one: their columns together, after a column `table` if there are several.
// Numbers are as in JSON, and stacks are folded. Facts are left out.
std::string to_csv(const Report& report, bool with_header = true);

}  // namespace kreel::analyzer
