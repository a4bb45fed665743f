#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace kreel {

// The register that holds a function's argument on entry, as a probe fetches it: "%di". `index` is 0, 1 or 2.
// Nothing for an architecture whose convention is not known here.
std::optional<std::string> argument_register(std::string_view architecture, size_t index);

}  // namespace kreel
