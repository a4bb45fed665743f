#include <gmock/gmock.h>

#include "recorder/machine/instruction.h"

namespace kreel::recorder {
namespace {

Instruction arm64_at(uint64_t address, std::array<uint32_t, 4> words) {
  return decode_arm64(bytes_of(words), address).value();
}

// The addresses, words and targets are from objdump's listing of a C library.
TEST(Arm64Instruction, KindsAndTargetsAgreeWithObjdump) {
  using enum Instruction::Kind;
  const std::tuple<uint64_t, std::array<uint32_t, 4>, Instruction::Kind, uint64_t> listed[] = {
      {0x93a3c, {0xaa0103f3}, plain, 0},         // mov x19, x1
      {0x93a40, {0xf90013f5}, plain, 0},         // str x21, [sp, #32]
      {0x28238, {0xf90000bf}, plain, 0},         // str xzr, [x5]
      {0x93a48, {0x340002c3}, branch, 0x93aa0},  // cbz
      {0x93a6c, {0x54000120}, branch, 0x93a90},  // b.eq
      {0x277d0, {0x37080780}, branch, 0x278c0},  // tbnz
      {0x93aa4, {0x17ffffea}, jump, 0x93a4c},    // b
      {0x93a78, {0x97fff977}, call, 0},          // bl
      {0x27740, {0xd63f0060}, call, 0},          // blr
      {0x93a9c, {0xd65f03c0}, ret, 0},
      {0x2753c, {0xd4207d00}, stop, 0},  // brk
      {0x2722c, {0xd61f0220}, stop, 0},  // br
      {0x27220, {0xb0000bd0, 0xf9400211, 0x91000210, 0xd61f0220}, jump_through, 0x1a0000}};
  for (const auto& [address, words, kind, target] : listed) {
    const Instruction one = arm64_at(address, words);
    EXPECT_EQ(one.kind, kind) << std::hex << address;
    EXPECT_EQ(one.target == 0 ? 0 : address + one.size + static_cast<uint64_t>(one.target), target);
  }
  const Instruction stored = arm64_at(0x93a8c, {0xf9000281});  // str x1, [x20]
  EXPECT_EQ(stored.kind, store);
  EXPECT_EQ(arm64_register(stored.value), "%x1");
  EXPECT_EQ(arm64_register(stored.address), "%x20");
}

TEST(Arm64Instruction, CodeThatEndsEarlyOrIsNotAlignedIsNotDecoded) {
  EXPECT_FALSE(decode_arm64(Bytes{0xc0, 0x03, 0x5f}, 0));
  EXPECT_FALSE(decode_arm64(Bytes{0xc0, 0x03, 0x5f, 0xd6}, 2));
}

}  // namespace
}  // namespace kreel::recorder
