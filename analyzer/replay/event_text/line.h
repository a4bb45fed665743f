#pragma once

#include <algorithm>
#include <array>
#include <charconv>
#include <cstdint>
#include <cstring>
#include <string>
#include <string_view>

namespace kreel::analyzer::event_text {

// A buffer for building one event's text. It lives on the stack, and drops what does not fit.
class Line {
 public:
  // In bytes; twice the kernel's own limit.
  static constexpr size_t kCapacity = 16384;

  // Leaves the buffer uninitialised: clearing it would take longer than printing most events.
  Line() {}

  size_t size() const { return size_; }
  bool is_full() const { return size_ == kCapacity; }

  void add(char c) {
    if (!is_full()) bytes_[size_++] = c;
  }

  void add(std::string_view text) {
    const size_t length = std::min(text.size(), kCapacity - size_);
    std::copy_n(text.data(), length, bytes_.data() + size_);
    size_ += length;
  }

  void add_decimal(uint64_t value) {
    char* const at = bytes_.data() + size_;
    grow_to(std::to_chars(at, at + kLongestNumber, value).ptr);
  }

  // Lower case, with zeros in front up to `digits`, which is at most 16.
  void add_hex(uint64_t value, int digits = 1);
  void add_octal(uint64_t value);

  // Inserts at `position`, moving what follows.
  void insert(size_t position, size_t count, char c);
  void cut(size_t size) { size_ = std::min(size_, size); }
  void to_upper(size_t from);

  // Appends the text without its final line feed, safe for a terminal, and with "..." if some was dropped.
  void finish(std::string& out) const;

 private:
  static constexpr size_t kLongestNumber = 24;

  void grow_to(const char* end) { size_ = std::min(static_cast<size_t>(end - bytes_.data()), kCapacity); }

  size_t size_ = 0;
  std::array<char, kCapacity + kLongestNumber> bytes_;  // slack: numbers are written, then truncated
};

}  // namespace kreel::analyzer::event_text
