// Parses lines of /proc/kallsyms and printk_formats, from the running kernel or from a copy.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <utility>

namespace kreel {

// Removes and returns the first run of characters that are not blank.
std::string_view take_word(std::string_view& text);
// Accepts an optional "0x". Returns 0 if the text is not a number.
uint64_t parse_hex(std::string_view text);
// "ext4" from "[ext4]".
std::string_view unbracketed(std::string_view word);

struct KallsymsLine {
  uint64_t address = 0;  // 0 if it is hidden, or if the symbol is a label inside or before a function
  bool is_code = false;
  std::string_view name;
  std::string_view owner;  // the module; empty for the kernel itself
};

// ffffffffc0a01000 t ext4_open	[ext4]
KallsymsLine parse_kallsyms_line(std::string_view line);

// 0xffffffff82825f24 : "thaw_processes"
std::pair<uint64_t, std::string> parse_printk_formats_line(std::string_view line);

}  // namespace kreel
