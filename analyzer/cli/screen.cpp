#include "analyzer/cli/screen.h"

#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>

#include "format/base/strings.h"
#include "format/base/utf8.h"

namespace kreel::analyzer {
namespace {

// The first lines of a text.
std::vector<std::string_view> head(std::string_view text, size_t most) {
  std::vector<std::string_view> lines = split(text.substr(0, text.find_last_not_of('\n') + 1), '\n');
  lines.resize(std::min(lines.size(), most));
  return lines;
}

}  // namespace

bool can_redraw() {
  const char* terminal = std::getenv("TERM");
  return ::isatty(STDOUT_FILENO) != 0 && terminal != nullptr && std::string_view(terminal) != "dumb";
}

std::string draw_screen(std::string_view text, std::string_view footer) {
  winsize size{};
  if (::ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) != 0 || size.ws_row == 0 || size.ws_col == 0) size = {24, 80};
  // Leave the last row for the cursor, so that the screen does not scroll.
  const size_t rows = size.ws_row - 1U;
  const std::vector<std::string_view> notes = head(footer, (rows + 2) / 3);
  std::vector<std::string_view> lines = head(text, rows - notes.size());
  lines.insert(lines.end(), notes.begin(), notes.end());
  // Each line is erased as it is drawn, as clearing the screen first would flicker.
  std::string out = "\x1b[H";
  for (const std::string_view line : lines)
    out.append("\x1b[K").append(fit_to_width(line, size.ws_col)) += '\n';
  return out + "\x1b[J";
}

}  // namespace kreel::analyzer
