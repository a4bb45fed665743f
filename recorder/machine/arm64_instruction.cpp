#include <array>

#include "recorder/machine/instruction.h"

namespace kreel::recorder {
namespace {

constexpr int64_t kWordBytes = 4;

uint32_t bits_at(uint32_t word, int lowest, int count) { return word >> lowest & ((1U << count) - 1); }

int64_t with_sign(uint32_t value, int count) {
  return int64_t{value} - (value >> (count - 1) != 0 ? int64_t{1} << count : 0);
}

// A call of another file's function goes through "adrp x16, PAGE; ldr x17, [x16, #SLOT]; add x16, ...; br
// x17".
std::optional<Instruction> decode_stub(ByteSpan code, uint64_t address) {
  constexpr uint64_t kPageBytes = 4096;
  if (code.size() < Instruction::kMostBytes) return std::nullopt;
  const auto [page, slot, add, jump] = load<std::array<uint32_t, 4>>(code.data());
  if ((page & 0x9f00001f) != 0x90000010 || (slot & 0xffc003ff) != 0xf9400211 || jump != 0xd61f0220)
    return std::nullopt;
  const int64_t pages = with_sign(bits_at(page, 5, 19) << 2 | bits_at(page, 29, 2), 21);
  const int64_t from_page = pages * int64_t{kPageBytes} + int64_t{bits_at(slot, 10, 12)} * 8;
  return Instruction{.kind = Instruction::Kind::jump_through,
                     .size = kWordBytes,
                     .target = from_page - static_cast<int64_t>(address % kPageBytes) - kWordBytes};
}

}  // namespace

std::optional<Instruction> decode_arm64(ByteSpan code, uint64_t address) {
  using enum Instruction::Kind;
  if (code.size() < kWordBytes || address % kWordBytes != 0) return std::nullopt;
  if (const auto stub = decode_stub(code, address)) return stub;
  const auto word = load<uint32_t>(code.data());
  const auto is = [&](uint32_t mask, uint32_t pattern) { return (word & mask) == pattern; };
  const auto going = [&](Instruction::Kind kind, int lowest, int count) {
    return Instruction{kind, kWordBytes, (with_sign(bits_at(word, lowest, count), count) - 1) * kWordBytes};
  };
  if (is(0xfc000000, 0x14000000)) return going(jump, 0, 26);  // b
  if (is(0xff000000, 0x54000000) || is(0x7e000000, 0x34000000))
    return going(branch, 5, 19);                                // b.cond, cbz, cbnz
  if (is(0x7e000000, 0x36000000)) return going(branch, 5, 14);  // tbz, tbnz
  if (is(0xfc000000, 0x94000000) || is(0xfeff0000, 0xd63f0000))
    return Instruction{call, kWordBytes};  // bl, blr
  if (word == 0xd65f03c0) return Instruction{ret, kWordBytes};
  // Other jumps to a register, brk and udf. That includes retaa, which the kernel cannot probe.
  if (is(0xfe000000, 0xd6000000) || is(0xffe0001f, 0xd4200000) || is(0xffff0000, 0))
    return Instruction{stop, kWordBytes};
  if (word == 0xd503201f) return Instruction{padding, kWordBytes};
  // str xVALUE, [xADDRESS]. As a value, register 31 is zero.
  if (is(0xfffffc00, 0xf9000000) && bits_at(word, 0, 5) != 31) {
    return Instruction{.kind = store,
                       .size = kWordBytes,
                       .value = static_cast<uint8_t>(bits_at(word, 0, 5)),
                       .address = static_cast<uint8_t>(bits_at(word, 5, 5))};
  }
  return Instruction{plain, kWordBytes};
}

std::string_view arm64_register(uint8_t number) {
  constexpr std::array<std::string_view, 32> kNames{
      "%x0",  "%x1",  "%x2",  "%x3",  "%x4",  "%x5",  "%x6",  "%x7",  "%x8",  "%x9",  "%x10",
      "%x11", "%x12", "%x13", "%x14", "%x15", "%x16", "%x17", "%x18", "%x19", "%x20", "%x21",
      "%x22", "%x23", "%x24", "%x25", "%x26", "%x27", "%x28", "%x29", "%x30", "%sp"};
  return kNames.at(number);
}

}  // namespace kreel::recorder
