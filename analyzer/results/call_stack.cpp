#include "analyzer/results/call_stack.h"

#include <fmt/core.h>

#include <algorithm>

#include "format/base/printable.h"

namespace kreel::analyzer {

std::string describe(const NamedFrame& frame) {
  std::string text = frame.name;
  if (frame.has_symbol) {
    text += frame.is_inlined ? " (inlined)" : fmt::format("+{:#x}", frame.offset);
    if (!(frame.in_kernel && frame.module == "kernel")) text += " [" + frame.module + "]";
  }
  if (!frame.file.empty()) text += fmt::format(" {}:{}", frame.file, frame.line);
  return printable(text);
}

std::string fold(const CallStack& stack) {
  std::string text;
  for (auto frame = stack.rbegin(); frame != stack.rend(); ++frame) {
    std::string name = printable(frame->name);
    std::ranges::replace(name, ';', ':');
    text += frame == stack.rbegin() ? name : ";" + name;
  }
  return text;
}

}  // namespace kreel::analyzer
