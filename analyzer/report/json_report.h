#pragma once

#include "analyzer/report/report.h"

namespace kreel {

// One object on one line: each fact and each table under its key, and always "warnings".
std::string to_json(const Report& report);

// One value, with times counted from `origin`.
std::string to_json(const Value& value, Time origin);

}  // namespace kreel
