#include "analyzer/replay/event_text/line.h"

#include <absl/strings/ascii.h>

#include <bit>

#include "format/base/bytes.h"
#include "format/base/printable.h"

namespace kreel::analyzer::event_text {
namespace {

constexpr uint64_t kOnes = 0x0101010101010101;

// Tests for printable ASCII, eight bytes at a time. A byte fails if its top bit is set, or becomes set by
// adding 1 (0x7f) or by subtracting a space. Only failing bytes carry into their neighbours.
bool is_plain(std::string_view text) {
  if (text.size() < 8) return std::ranges::all_of(text, [](char c) { return c >= ' ' && c <= '~'; });
  const auto marks = [&](size_t at) {
    const auto word = load<uint64_t>(as_byte_span(text).data() + at);
    return word | (word + kOnes) | (word - kOnes * ' ');
  };
  uint64_t all = marks(text.size() - 8);
  for (size_t at = 0; at + 8 < text.size(); at += 8) all |= marks(at);
  return (all & (kOnes * 0x80)) == 0;
}

// Spreads the digits out to a byte each. Those above 9 are the ones that carry into bit 4 when 6 is added.
void put_eight_hex_digits(char* at, uint64_t value) {
  value = (value | value << 16) & 0x0000ffff0000ffff;
  value = (value | value << 8) & 0x00ff00ff00ff00ff;
  value = (value | value << 4) & (kOnes * 0x0f);
  const uint64_t letters = ((value + kOnes * 6) >> 4) & kOnes;
  const uint64_t text = __builtin_bswap64(value + kOnes * '0' + letters * ('a' - '0' - 10));
  std::memcpy(at, &text, sizeof(text));
}

}  // namespace

void Line::add_hex(uint64_t value, int digits) {
  const int count = std::max({1, digits, (64 - std::countl_zero(value) + 3) / 4});
  value <<= 4 * (16 - count);
  char* const at = bytes_.data() + size_;
  put_eight_hex_digits(at, value >> 32);
  if (count > 8) put_eight_hex_digits(at + 8, value & UINT32_MAX);
  grow_to(at + count);
}

void Line::add_octal(uint64_t value) {
  char* const at = bytes_.data() + size_;
  grow_to(std::to_chars(at, at + kLongestNumber, value, 8).ptr);
}

void Line::insert(size_t position, size_t count, char c) {
  count = std::min(count, kCapacity - position);
  const size_t moved = std::min(size_ - position, kCapacity - position - count);
  std::memmove(bytes_.data() + position + count, bytes_.data() + position, moved);
  std::memset(bytes_.data() + position, c, count);
  size_ = position + count + moved;
}

void Line::to_upper(size_t from) {
  for (size_t i = from; i < size_; ++i) bytes_[i] = absl::ascii_toupper(bytes_[i]);
}

void Line::finish(std::string& out) const {
  std::string_view text(bytes_.data(), size_);
  if (text.ends_with('\n')) text.remove_suffix(1);
  if (is_plain(text)) {
    out += text;
  } else {
    append_printable(out, text);
  }
  if (is_full()) out += "...";
}

}  // namespace kreel::analyzer::event_text
