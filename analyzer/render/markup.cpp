#include "analyzer/render/markup.h"

#include "format/base/printable.h"

namespace kreel::analyzer {

std::string escape_markup(std::string_view text) {
  std::string out;
  for (const char c : printable(text)) {
    if (std::string_view("<>&\"'").find(c) == std::string_view::npos) {
      out += c;
    } else {
      out += "&#" + std::to_string(c) + ";";
    }
  }
  return out;
}

}  // namespace kreel::analyzer
