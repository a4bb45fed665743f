// The ways in which the kernel shows an array: as network addresses, UUIDs, hex and bit masks.
#pragma once

#include <string_view>

#include "analyzer/replay/event_text/line.h"

namespace kreel::analyzer::event_text {

void add_hex_bytes(Line& line, std::string_view bytes, std::string_view separator);

// "00000000,0000000f": words of 32 bits, the highest first.
void add_bitmask(Line& line, std::string_view bytes);

// Whether `extension`, the letters after %p, is one that add_pointed_bytes knows.
bool is_byte_style(std::string_view extension);

// `width` is the conversion's width: a count of bytes for %*ph, and of bits for %*pb.
void add_pointed_bytes(Line& line, std::string_view bytes, std::string_view extension, size_t width);

}  // namespace kreel::analyzer::event_text
