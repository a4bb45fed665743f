#include "format/system/process/perf_map.h"

#include <unistd.h>

#include <array>
#include <utility>

#include "format/base/limits.h"
#include "format/base/strings.h"
#include "format/system/kernel/kernel_text.h"

namespace kreel {

std::optional<PerfMapLine> parse_perf_map_line(std::string_view text) {
  const auto take_number = [&text] {
    const std::string_view word = take_word(text);
    return to_integer<uint64_t>(word.substr(word.starts_with("0x") ? 2 : 0), 16);
  };
  const auto start = take_number(), size = take_number();
  const std::string_view name = trim(text).substr(0, limits::kSymbolNameBytes);
  if (!start || !size || *size == 0 || *size > UINT64_MAX - *start || name.empty()) return std::nullopt;
  return PerfMapLine{*start, *size, name};
}

uint64_t read_perf_map(int file, uint64_t begin, uint64_t end,
                       const std::function<void(const PerfMapLine&, uint64_t position)>& visit) {
  std::array<char, 32 << 10> buffer;
  uint64_t finished = begin;
  bool is_overlong = false;  // the line at `position` is too long, and is skipped
  for (uint64_t position = begin; position < end;) {
    const ssize_t got = pread(file, buffer.data(), std::min<uint64_t>(buffer.size(), end - position),
                              static_cast<off_t>(position));
    if (got <= 0) break;
    std::string_view text(buffer.data(), static_cast<size_t>(got));
    if (text.find('\n') == std::string_view::npos) {
      is_overlong = true;
      position += text.size();
    }
    for (size_t size = 0; (size = text.find('\n')) != std::string_view::npos; text.remove_prefix(size + 1)) {
      const auto line = parse_perf_map_line(text.substr(0, size));
      if (!std::exchange(is_overlong, false) && line) visit(*line, position);
      finished = position += size + 1;
    }
  }
  return finished;
}

}  // namespace kreel
