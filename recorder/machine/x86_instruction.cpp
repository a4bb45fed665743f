#include <algorithm>
#include <array>
#include <utility>

#include "format/base/contains.h"
#include "recorder/machine/instruction.h"

namespace kreel::recorder {
namespace {

// What follows each opcode:
//   .  nothing          b  a byte      z  2 or 4 bytes    v  2, 4 or 8 bytes
//   m  a ModRM operand  B  m, then b   Z  m, then z       g, G  m, then b or z if it is TEST
//   j, J  a branch of 1 or 4 bytes     k, K  a jump       c  a call     f  m, and perhaps a call or a jump
//   r  RET              s  a trap      x  not decoded. That includes a zero byte, which may be mere filling.
// clang-format off
constexpr std::string_view kOneByte =
    "xmmmbzxxmmmmbzxx" "mmmmbzxxmmmmbzxx" "mmmmbzxxmmmmbzxx" "mmmmbzxxmmmmbzxx"
    "xxxxxxxxxxxxxxxx" "................" "xxxmxxxxzZbBxxxx" "jjjjjjjjjjjjjjjj"
    "BZxBmmmmmmmmmmmx" "..........xx...." "xxxx....bz......" "bbbbbbbbvvvvvvvv"
    "BBxrxxBZx.xxsxxx" "mmmmxxx.mmmmmmmm" "xxxjxxxxcKxkxxxx" "xxxxs.gG..xx..mf";
constexpr std::string_view kAfter0F =
    "xmxxx.xxxxxsxmxx" "mmmmmmmmmmmmmmmm" "xxxxxxxxmmmmmmmm" "x.xxxxxxxxxxxxxx"
    "mmmmmmmmmmmmmmmm" "mmmmmmmmmmmmmmmm" "mmmmmmmmmmmmmmmm" "BBBBmmm.xxxxmmmm"
    "JJJJJJJJJJJJJJJJ" "mmmmmmmmmmmmmmmm" "xx.mBmxxxxxmBmmm" "mmmmmmmmmxBmmmmm"
    "mmBmBBBm........" "mmmmmmmmmmmmmmmm" "mmmmmmmmmmmmmmmm" "mmmmmmmmmmmmmmmx";
// clang-format on

constexpr uint8_t kRexW = 8, kRexR = 4, kRexB = 1;

class X86Decoder {
 public:
  explicit X86Decoder(ByteSpan code) {
    std::ranges::copy(code.first(std::min(code.size(), Instruction::kMostBytes)), bytes_.begin());
  }

  std::optional<Instruction> decode() {
    const char form = read_opcode();
    // With the prefix for 16 bits, processors disagree on the length of a jump.
    if (form == 'x' || (is_short_ && (rex_ & kRexW) == 0 && contains("JKc", form))) return std::nullopt;
    Instruction found;
    if (contains("mBZgGf", form)) read_operand();
    const bool is_test = (modrm_ >> 3 & 7) < 2;
    const size_t word = is_short_ && (rex_ & kRexW) == 0 ? 2 : 4;
    if (contains("bB", form) || (form == 'g' && is_test)) at_ += 1;
    if (contains("zZ", form) || (form == 'G' && is_test)) at_ += word;
    if (form == 'v') at_ += (rex_ & kRexW) != 0 ? 8 : word;
    if (contains("jk", form)) found.target = read_signed(1);
    if (contains("JKc", form)) found.target = read_signed(4);
    classify(form, found);
    found.size = at_;
    return found;
  }

 private:
  char read_opcode() {
    for (; is_one_of(bytes_[at_], {0x26, 0x2e, 0x36, 0x3e, 0x64, 0x65, 0x66, 0x67, 0xf0, 0xf2, 0xf3}); ++at_)
      is_short_ |= bytes_[at_] == 0x66;
    has_prefix_ = at_ > 0;
    if (bytes_[at_] >> 4 == 4) rex_ = bytes_[at_++];
    opcode_ = bytes_[at_++];
    uint8_t map = 1;  // 1 stands for the escape 0F, 2 for 0F 38 and 3 for 0F 3A
    if (opcode_ == 0xc4 || opcode_ == 0xc5) {
      if (opcode_ == 0xc4) map = bytes_[at_++] & 31;
      ++at_;
    } else if (opcode_ != 0x0f) {
      return kOneByte[opcode_];
    } else if (bytes_[at_] == 0x38 || bytes_[at_] == 0x3a) {
      map = bytes_[at_++] == 0x38 ? 2 : 3;
    }
    const uint8_t last = bytes_[at_++];
    is_nop_ = opcode_ == 0x0f && map == 1 && last == 0x1f;
    return map == 1 ? kAfter0F[last] : map == 2 ? 'm' : map == 3 ? 'B' : 'x';
  }

  void read_operand() {
    modrm_ = bytes_[at_++];
    const int mode = modrm_ >> 6;
    if (mode == 3) return;
    const bool has_index_byte = (modrm_ & 7) == 4;
    const uint8_t base = has_index_byte ? bytes_[at_++] : modrm_;
    const bool has_no_base = mode == 0 && (base & 7) == 5;
    displacement_ = read_signed(mode == 1 ? 1 : mode == 2 || has_no_base ? 4 : 0);
    const bool has_index = has_index_byte && ((base >> 3 & 7) != 4 || (rex_ & 2) != 0);
    if (!has_no_base && !has_index && displacement_ == 0) plain_base_ = (base & 7) | ((rex_ & kRexB) << 3);
  }

  int64_t read_signed(size_t size) {
    const uint8_t* start = &bytes_[std::exchange(at_, at_ + size)];
    return size == 1 ? load<int8_t>(start) : size == 4 ? load<int32_t>(start) : 0;
  }

  void classify(char form, Instruction& found) const {
    using enum Instruction::Kind;
    const int operation = modrm_ >> 3 & 7;
    if (is_nop_ || (opcode_ == 0x90 && rex_ == 0 && (is_short_ || !has_prefix_))) found.kind = padding;
    if (contains("jJ", form)) found.kind = branch;
    if (contains("kK", form)) found.kind = jump;
    if (form == 'c' || (form == 'f' && operation == 2)) found.kind = call;
    if (form == 'r') found.kind = ret;
    if (form == 's' || (form == 'f' && (operation == 4 || operation == 5))) found.kind = stop;
    if (form == 'f' && modrm_ == 0x25) found = {.kind = jump_through, .target = displacement_};
    if (opcode_ == 0x89 && (rex_ & kRexW) != 0 && !has_prefix_ && plain_base_)
      found = {.kind = store,
               .value = static_cast<uint8_t>(operation | ((rex_ & kRexR) << 1)),
               .address = *plain_base_};
  }

  // The zeros after the code let decoding run past its end. The caller then rejects the result.
  std::array<uint8_t, 3 * Instruction::kMostBytes> bytes_{};
  size_t at_ = 0;
  bool has_prefix_ = false, is_short_ = false, is_nop_ = false;
  uint8_t rex_ = 0, opcode_ = 0, modrm_ = 0;
  int64_t displacement_ = 0;
  std::optional<uint8_t> plain_base_;  // set if the operand is the memory that one register points to
};

}  // namespace

std::optional<Instruction> decode_x86(ByteSpan code) {
  constexpr size_t kLongest = 15;
  const auto found = X86Decoder(code).decode();
  return found && found->size <= std::min(code.size(), kLongest) ? found : std::nullopt;
}

std::string_view x86_register(uint8_t number) {
  constexpr std::array<std::string_view, 16> kNames{"%ax",  "%cx",  "%dx",  "%bx", "%sp",  "%bp",
                                                    "%si",  "%di",  "%r8",  "%r9", "%r10", "%r11",
                                                    "%r12", "%r13", "%r14", "%r15"};
  return kNames.at(number);
}

}  // namespace kreel::recorder
