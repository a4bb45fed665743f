// Decodes as much of x86-64 or arm64 code as it takes to find where a function returns. A probe in the middle
// of an instruction would break the program, so what is not known for certain is not decoded.
#pragma once

#include <optional>

#include "format/base/bytes.h"

namespace kreel::recorder {

struct Instruction {
  // What a decoder may need: the longest instruction of x86-64, or a stub of arm64's procedure linkage table.
  static constexpr size_t kMostBytes = 16;

  enum class Kind : uint8_t {
    plain,
    padding,
    call,
    branch,        // to `target`, or on
    jump,          // to `target`
    jump_through,  // to the address that is stored at `target`
    stop,          // never goes on, or goes where the code does not show
    ret,
    store,  // of the register `value` at the address in the register `address`
  };

  Kind kind = Kind::plain;
  size_t size = 0;
  int64_t target = 0;  // from the instruction's end
  uint8_t value = 0, address = 0;
};

std::optional<Instruction> decode_x86(ByteSpan code);
// `address` is where the code is loaded.
std::optional<Instruction> decode_arm64(ByteSpan code, uint64_t address);

// As a probe fetches it: "%ax" or "%x0".
std::string_view x86_register(uint8_t number);
std::string_view arm64_register(uint8_t number);

}  // namespace kreel::recorder
