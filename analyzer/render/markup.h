#pragma once

#include <string>
#include <string_view>

namespace kreel::analyzer {

// Any bytes as text that is safe in HTML and XML, between tags or in a quoted attribute.
std::string escape_markup(std::string_view text);

}  // namespace kreel::analyzer
