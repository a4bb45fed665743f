#pragma once

#include <cstdint>
#include <string_view>

namespace kreel::analyzer {

enum class Grouping : uint8_t { none, task, comm, cpu };

// "task", "comm", "cpu" or "none". Throws UsageError.
Grouping parse_grouping(std::string_view text);

}  // namespace kreel::analyzer
