#pragma once

#include "analyzer/results/report.h"

namespace kreel::analyzer {

// Joins a report's tables into one, with the columns of all, and a column `table` if there are several.
// Numbers are as in JSON, and stacks are folded. Facts are left out.
std::string to_csv(const Report& report, bool with_header = true);

}  // namespace kreel::analyzer
