#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace kreel {

// The register that holds a function's argument on entry, as a probe fetches it: "%di". `index` is 0, 1 or 2.
// Nothing for an architecture whose convention is not known here.
std::optional<std::string> argument_register(std::string_view architecture, size_t index);
// The same for the stack pointer and the return address. The architecture must be a known one.
std::string_view stack_pointer_register(std::string_view architecture);
std::string_view return_address_place(std::string_view architecture);

}  // namespace kreel
