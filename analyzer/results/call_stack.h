// A stack with its names, ready to show.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace kreel::analyzer {

// The name of the frame that stands for the callers of a stack that was too deep to record.
inline constexpr std::string_view kTruncated = "[truncated]";

struct NamedFrame {
  // The function, or without a symbol "module+0xoffset" or the bare address.
  std::string name;
  bool has_symbol = false;
  uint64_t offset = 0;  // into the function, if it has a symbol
  uint64_t address = 0;
  std::string module;  // without its folder; empty if unknown
  bool in_kernel = false;
  // From debug information. An inlined function is a frame of its own, with the address of its caller's.
  bool is_inlined = false;
  std::string file;  // without its folder; empty if unknown
  uint32_t line = 0;
};

// Innermost first.
using CallStack = std::vector<NamedFrame>;

// "function+0x1c [module] file.c:12", safe for a terminal. The module is left out for the kernel itself.
std::string describe(const NamedFrame& frame);

// "outermost;...;innermost", as flame graph tools read it, and safe for a terminal.
std::string fold(const CallStack& stack);

}  // namespace kreel::analyzer
