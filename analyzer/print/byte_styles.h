// The ways in which the kernel shows an array: as network addresses, UUIDs, hex and bit masks.
#pragma once

#include <string_view>

#include "analyzer/print/line.h"

namespace kreel::print {

void add_hex_bytes(Line& line, std::string_view bytes, std::string_view separator);

// "00000000,0000000f": words of 32 bits, the highest first.
void add_bitmask(Line& line, std::string_view bytes);

// Whether `extension`, the letters after %p, is one that add_pointed_bytes knows.
bool is_byte_style(std::string_view extension);

// `width` is the conversion's: %*ph takes it as a count of bytes, and %*pb as a count of bits.
void add_pointed_bytes(Line& line, std::string_view bytes, std::string_view extension, size_t width);

}  // namespace kreel::print
