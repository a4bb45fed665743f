// Any bytes as a program or a library. The recorder reads those as root to place its probes, and any user can
// map one. The bytes are also decoded as instructions of both architectures.
#include "analyzer/replay/symbols/elf_limits.h"
#include "format/base/limits.h"
#include "harness/memory_trace.h"
#include "harness/target.h"
#include "recorder/machine/elf_file.h"
#include "recorder/machine/instruction.h"

namespace kreel::fuzz {
namespace {

using namespace recorder;

void check_decoder(ByteSpan code, const auto& decode, const auto& name_of) {
  const std::optional<Instruction> one = decode(code);
  if (!one) return;
  expect(one->size > 0 && one->size <= code.size(), "an instruction lies within the code");
  expect(!decode(code.first(one->size - 1)), "an instruction that is cut short is not decoded");
  if (one->kind == Instruction::Kind::store)
    expect(name_of(one->value).starts_with('%') && name_of(one->address).starts_with('%'),
           "a store names its registers");
}

void check_instructions(ByteSpan bytes) {
  constexpr size_t kMostPlaces = 256;
  for (size_t at = 0; at < std::min(bytes.size(), kMostPlaces); ++at) {
    const ByteSpan code = bytes.subspan(at, std::min(bytes.size() - at, Instruction::kMostBytes));
    check_decoder(code, decode_x86, x86_register);
    check_decoder(code, [&](ByteSpan part) { return decode_arm64(part, at); }, arm64_register);
  }
}

void check_file(const UniqueFd& file, size_t size) {
  constexpr size_t kMostFollowed = 8;
  const ElfFile elf("/proc/self/fd/" + std::to_string(file.get()));
  elf.is_go();
  elf.needs();
  elf.function_names_like("malloc");
  const std::vector<UserFunction> functions = elf.functions([](std::string_view /*name*/) { return true; });
  for (const UserFunction& function : std::span(functions).first(std::min(functions.size(), kMostFollowed))) {
    expect(function.name.size() <= limits::kSymbolNameBytes, "a name keeps to the limit");
    elf.find_function(function.name);
    const FunctionBody body = elf.follow(function.offset);
    for (const uint64_t place : body.returns) expect(place < size, "a return is in the file");
    for (const FunctionBody::Store& store : body.stores)
      expect(store.offset < size, "a store is in the file");
  }
}

}  // namespace
}  // namespace kreel::fuzz

int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace kreel;
  fuzz::check_instructions({data, size});
  const UniqueFd file = fuzz::memory_file({data, size});
  fuzz::attempt([&] { fuzz::check_file(file, size); });
  for (const auto parts : {CheckedElf::Parts::segments, CheckedElf::Parts::all}) {
    if (const std::optional<CheckedElf> elf = CheckedElf::open(file.get(), parts)) {
      elf->build_id();
      fuzz::attempt([&] { analyzer::require_bounded_contents(file.get(), *elf); });
    }
  }
  return 0;
}
