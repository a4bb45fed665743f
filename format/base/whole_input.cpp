#include "format/base/whole_input.h"

#include "format/base/file.h"

namespace kreel {

std::optional<std::string> read_whole_input(int fd, size_t most, std::string_view name) {
  std::string text;
  Bytes block(size_t{64} << 10);
  while (const size_t got = read_some(fd, block, name)) {
    if (got > most - text.size()) return std::nullopt;
    text += as_text(block).substr(0, got);
  }
  return text;
}

}  // namespace kreel
