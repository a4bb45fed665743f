#include "recorder/log/messages.h"

#include <poll.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>

#include "format/base/file.h"
#include "format/base/printable.h"
#include "format/base/program.h"

namespace kreel::recorder {
namespace {

constexpr const char* kEraseLine = "\033[K";

// A job in the background must not draw on the terminal.
bool can_draw() {
  const char* terminal = std::getenv("TERM");
  return terminal != nullptr && std::string_view(terminal) != "dumb" && tcgetpgrp(STDERR_FILENO) == getpgrp();
}

}  // namespace

void print_text(std::string_view text) {
  write_all(STDOUT_FILENO, as_byte_span(printable_lines(text)), "standard output");
}

void say(std::string_view message) {
  if (can_draw()) std::fputs(kEraseLine, stderr);
  print_message(kRecorderName, message);
}

void warn(std::string_view message) { say("warning: " + std::string(message)); }

void show_status(std::string_view line) {
  pollfd terminal{STDERR_FILENO, POLLOUT};
  if (!can_draw() || poll(&terminal, 1, 0) != 1) return;
  // A line that wraps could not be overwritten, so it is cut to the terminal's width.
  winsize size{};
  if (ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0)
    line = line.substr(0, size.ws_col - 1U);
  std::fputs((std::string(line) + kEraseLine + "\r").c_str(), stderr);
}

}  // namespace kreel::recorder
