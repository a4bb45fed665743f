#pragma once

#include "analyzer/results/cell.h"
#include "analyzer/results/report.h"

namespace kreel::analyzer {

// One object on one line: each fact and each table under its key, and always the warnings.
std::string to_json(const Report& report);

// Converts a value for JSON, with times counted from `origin`. A list, a stack, a histogram or a table
// becomes JSON text in `storage`. The cell may point into `storage` or into the value.
Cell to_cell(const Value& value, Time origin, std::string& storage);

}  // namespace kreel::analyzer
