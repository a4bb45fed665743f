#pragma once

#include <string>
#include <string_view>

namespace kreel::analyzer {

// Escapes any bytes for HTML and XML, between tags or in a quoted attribute.
std::string escape_markup(std::string_view text);

}  // namespace kreel::analyzer
