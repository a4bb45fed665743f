#pragma once

#include <cstdint>

namespace kreel::analyzer {

enum class OutputFormat : uint8_t { text, json, csv };

}  // namespace kreel::analyzer
