#include <gmock/gmock.h>

#include <sstream>

#include "recorder/machine/instruction.h"
#include "recorder/machine/program_files.h"
#include "support/process.h"

namespace kreel::recorder {
namespace {

// A wrong length would put a probe inside an instruction, and so break the recorded program.
TEST(X86Instruction, LengthsAndKindsAgreeWithObjdumpOnTheWholeCLibrary) {
#ifndef __x86_64__
  GTEST_SKIP() << "this machine's code is not x86-64";
#endif
  using enum Instruction::Kind;
  ProgramFiles files;
  files.add_system_libc();
  const test::Outcome listing = test::run({"objdump", "-d", "--insn-width=16", files.paths().at(0)});
  ASSERT_EQ(listing.status, 0) << listing.err;
  size_t all = 0, decoded = 0;
  std::istringstream lines(listing.out);
  // "ADDRESS:<tab>BYTES<tab>TEXT"
  for (std::string line; std::getline(lines, line);) {
    const size_t first = line.find(":\t"), last = line.rfind('\t');
    if (first == std::string::npos || last <= first + 1) continue;
    Bytes code;
    for (size_t at = first + 2; line[at] != ' '; at += 3)
      code.push_back(static_cast<uint8_t>(std::stoi(line.substr(at, 2), nullptr, 16)));
    const size_t size = code.size();
    code.resize(Instruction::kMostBytes, 0x90);
    const auto one = decode_x86(code);
    ++all;
    // objdump joins FWAIT to the next instruction.
    if (!one || code[0] == 0x9b) continue;
    ++decoded;
    const std::string text = line.substr(last + 1);
    ASSERT_EQ(one->size, size) << line;
    ASSERT_EQ(one->kind == ret, text.starts_with("ret") || text.starts_with("repz ret")) << line;
    if (one->kind == store) {
      ASSERT_THAT(text, testing::MatchesRegex(R"(mov +%r[a-z0-9]+,(0x0)?\(%r[a-z0-9]+(,%riz,1)?\))")) << line;
      ASSERT_THAT(text, testing::HasSubstr(std::string(x86_register(one->value).substr(1)) + ",")) << line;
      ASSERT_THAT(text.substr(text.find('(')),
                  testing::HasSubstr(std::string(x86_register(one->address).substr(1))))
          << line;
    }
    if (one->kind != branch && one->kind != jump) continue;
    const auto end = static_cast<int64_t>(std::stoull(line, nullptr, 16) + size);
    ASSERT_EQ(end + one->target, std::stoll(text.substr(text.rfind(' ', text.find(" <") - 1)), nullptr, 16))
        << line;
  }
  EXPECT_GT(all, 100'000);
  EXPECT_GT(decoded, all * 9 / 10);
}

TEST(X86Instruction, CodeThatEndsEarlyOrIsOnlyPrefixesIsNotDecoded) {
  EXPECT_FALSE(decode_x86(Bytes{0xe8, 1, 2}));
  EXPECT_FALSE(decode_x86(Bytes(20, 0x66)));
  EXPECT_FALSE(decode_x86(Bytes{}));
}

}  // namespace
}  // namespace kreel::recorder
