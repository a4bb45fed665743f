#pragma once

#include <cstdint>

namespace kreel {

enum class OutputFormat : uint8_t { text, json, csv };

}  // namespace kreel
