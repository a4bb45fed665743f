#pragma once

#include <string_view>

namespace kreel {

// The programs' version, such as "1.0.0". The file format has a version of its own.
std::string_view version();

}  // namespace kreel
