#include "analyzer/replay/event_text/byte_styles.h"

#include "format/base/contains.h"
#include "format/system/events/c_types.h"

namespace kreel::analyzer::event_text {
namespace {

// The recorded kernel's numbers for the address families; they are the same on every architecture.
constexpr uint64_t kFamilyIp4 = 2;
constexpr uint64_t kFamilyIp6 = 10;

std::string_view from(std::string_view bytes, size_t offset) {
  return bytes.substr(std::min(offset, bytes.size()));
}

unsigned byte_at(std::string_view bytes, size_t i) {
  return i < bytes.size() ? static_cast<uint8_t>(bytes[i]) : 0;
}
unsigned big_endian_16(std::string_view bytes, size_t i) {
  return byte_at(bytes, i) << 8 | byte_at(bytes, i + 1);
}

void add_ip4(Line& line, std::string_view bytes, std::string_view style) {
  const bool is_reversed = contains(style, 'h') || contains(style, 'l');
  for (size_t i = 0; i < 4; ++i) {
    if (i > 0) line.add('.');
    const size_t start = line.size();
    line.add_decimal(byte_at(bytes, is_reversed ? 3 - i : i));
    if (style[0] == 'i') line.insert(start, 3 - (line.size() - start), '0');
  }
}

// RFC 5952: the first of the longest runs of two or more zero groups becomes "::".
void add_short_ip6(Line& line, std::string_view bytes) {
  const auto group = [&](size_t i) { return big_endian_16(bytes, 2 * i); };
  const bool is_mapped = read_integer(bytes, 8) == 0 && group(4) == 0 && group(5) == 0xffff;
  const bool is_isatap = (group(4) | 0x200) == 0x200 && group(5) == 0x5efe;
  const size_t groups = is_mapped || is_isatap ? 6 : 8;
  size_t gap_end = 0;
  size_t gap_length = 1;
  for (size_t i = 0, run = 0; i < groups; ++i) {
    run = group(i) == 0 ? run + 1 : 0;
    if (run > gap_length) {
      gap_length = run;
      gap_end = i + 1;
    }
  }
  for (size_t i = 0; i < groups; ++i) {
    if (gap_end != 0 && i + gap_length == gap_end) {
      line.add("::");
      i = gap_end - 1;
      continue;
    }
    if (i != 0 && i != gap_end) line.add(':');
    line.add_hex(group(i));
  }
  if (groups == 8) return;
  line.add(':');
  add_ip4(line, from(bytes, 12), "I");
}

void add_ip6(Line& line, std::string_view bytes, std::string_view style) {
  if (style[0] == 'I' && contains(style, 'c')) return add_short_ip6(line, bytes);
  for (size_t i = 0; i < 8; ++i) {
    if (i > 0 && style[0] == 'I') line.add(':');
    line.add_hex(big_endian_16(bytes, 2 * i), 4);
  }
}

void add_socket_address(Line& line, std::string_view bytes, std::string_view style) {
  const uint64_t family = read_integer(bytes, 2);
  if (family != kFamilyIp4 && family != kFamilyIp6) return line.add("(einval)");
  const bool is_ip6 = family == kFamilyIp6;
  const bool has_brackets = is_ip6 && style.find_first_of("pfs") != std::string_view::npos;
  if (has_brackets) line.add('[');
  if (is_ip6) {
    add_ip6(line, from(bytes, 8), style);
  } else {
    add_ip4(line, from(bytes, 4), style);
  }
  if (has_brackets) line.add(']');
  const auto add_part = [&](char letter, char mark, uint64_t value) {
    if (!contains(style, letter)) return;
    line.add(mark);
    line.add_decimal(value);
  };
  add_part('p', ':', big_endian_16(bytes, 2));
  if (!is_ip6) return;
  add_part('f', '/', (big_endian_16(bytes, 4) & 0xfff) << 16 | big_endian_16(bytes, 6));
  add_part('s', '%', read_integer(from(bytes, 24), 4));
}

void add_mac(Line& line, std::string_view bytes, std::string_view style) {
  for (size_t i = 0; i < 6; ++i) {
    if (i > 0 && style[0] == 'M') line.add(contains(style, 'F') ? '-' : ':');
    line.add_hex(byte_at(bytes, contains(style, 'R') ? 5 - i : i), 2);
  }
}

void add_uuid(Line& line, std::string_view bytes, std::string_view style) {
  constexpr uint8_t kLittleEndianOrder[] = {3, 2, 1, 0, 5, 4, 7, 6};
  const bool is_little_endian = contains(style, 'l') || contains(style, 'L');
  const size_t start = line.size();
  for (size_t i = 0; i < 16; ++i) {
    if (i == 4 || i == 6 || i == 8 || i == 10) line.add('-');
    line.add_hex(byte_at(bytes, is_little_endian && i < 8 ? kLittleEndianOrder[i] : i), 2);
  }
  if (contains(style, 'B') || contains(style, 'L')) line.to_upper(start);
}

// "0-3,8"
void add_bit_list(Line& line, std::string_view bytes, size_t bits) {
  const auto is_set = [&](size_t i) { return i < bits && ((byte_at(bytes, i / 8) >> (i % 8)) & 1) != 0; };
  const size_t start = line.size();
  for (size_t i = 0; i < bits; ++i) {
    const bool continues = i > 0 && is_set(i - 1);
    if (!is_set(i) || (continues && is_set(i + 1))) continue;
    if (line.size() != start) line.add(continues ? '-' : ',');
    line.add_decimal(i);
  }
}

void add_bit_words(Line& line, std::string_view bytes, size_t bits) {
  while (bits > 0 && !line.is_full()) {
    const size_t word_bits = (bits - 1) % 32 + 1;
    bits -= word_bits;
    const uint64_t word = read_integer(from(bytes, bits / 8), 4) & ((uint64_t{1} << word_bits) - 1);
    line.add_hex(word, static_cast<int>((word_bits + 3) / 4));
    if (bits > 0) line.add(',');
  }
}

}  // namespace

void add_hex_bytes(Line& line, std::string_view bytes, std::string_view separator) {
  for (size_t i = 0; i < bytes.size() && !line.is_full(); ++i) {
    if (i > 0) line.add(separator);
    line.add_hex(byte_at(bytes, i), 2);
  }
}

void add_bitmask(Line& line, std::string_view bytes) { add_bit_words(line, bytes, 8 * bytes.size()); }

bool is_byte_style(std::string_view extension) {
  if (extension.empty()) return false;
  if (contains("Ii", extension[0])) return extension.size() > 1 && contains("46S", extension[1]);
  return contains("MmUhb", extension[0]);
}

void add_pointed_bytes(Line& line, std::string_view bytes, std::string_view extension, size_t width) {
  switch (extension[0]) {
    case 'M':
    case 'm':
      return add_mac(line, bytes, extension);
    case 'U':
      return add_uuid(line, bytes, extension);
    case 'h':
      return add_hex_bytes(line, bytes.substr(0, width),
                           contains(extension, 'C')   ? ":"
                           : contains(extension, 'D') ? "-"
                           : contains(extension, 'N') ? ""
                                                      : " ");
    case 'b':
      return (contains(extension, 'l') ? add_bit_list : add_bit_words)(line, bytes,
                                                                       std::min(width, 8 * bytes.size()));
    default:
      return (extension[1] == '4'   ? add_ip4
              : extension[1] == '6' ? add_ip6
                                    : add_socket_address)(line, bytes, extension);
  }
}

}  // namespace kreel::analyzer::event_text
