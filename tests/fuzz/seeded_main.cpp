// Drives a target without libFuzzer: on each file in the folders, and then on seeded mutations of them.
//   fuzz_TARGET ROUNDS FOLDER...
#include <algorithm>
#include <filesystem>
#include <fstream>
#include <string>

#include "format/base/file.h"
#include "harness/dice.h"
#include "harness/target.h"

#pragma weak LLVMFuzzerCustomMutator

namespace {

using namespace kreel;

fuzz::Dice dice(1);

std::vector<Bytes> read_inputs(std::span<char*> folders) {
  std::vector<std::string> paths;
  for (const char* folder : folders) {
    for (const auto& entry : std::filesystem::directory_iterator(folder)) paths.push_back(entry.path());
  }
  std::ranges::sort(paths);
  std::vector<Bytes> inputs;
  for (const std::string& path : paths)
    append(inputs.emplace_back(), as_byte_span(try_read_file(path).value()));
  return inputs;
}

// The file is left behind if the target does not return.
void run(const Bytes& input, const std::string& path) {
  std::ofstream(path, std::ios::binary) << as_text(input);
  LLVMFuzzerTestOneInput(input.data(), input.size());
}

}  // namespace

// A cut, or a few flipped bytes.
size_t LLVMFuzzerMutate(uint8_t* data, size_t size, size_t /*most*/) {
  if (size == 0 || dice.one_in(4)) return dice.below(size + 1);
  for (uint64_t count = 1 + dice.below(4); count > 0; --count) data[dice.below(size)] ^= 1 + dice.below(255);
  return size;
}

int main(int argc, char** argv) {
  const std::vector<Bytes> inputs = read_inputs(std::span(argv, argc).subspan(std::min(argc, 2)));
  if (inputs.empty()) return std::fprintf(stderr, "usage: %s ROUNDS FOLDER...\n", argv[0]), 2;
  const std::string path = std::string(argv[0]) + ".input";
  std::fprintf(stderr, "if this fails, the input is in %s\n", path.c_str());
  for (const Bytes& input : inputs) run(input, path);
  for (unsigned long round = 0; round < std::stoul(argv[1]); ++round) {
    Bytes input = dice.pick(inputs);
    const size_t size = input.size(), most = 2 * size + 4096;
    input.resize(most);
    input.resize(LLVMFuzzerCustomMutator != nullptr ? LLVMFuzzerCustomMutator(input.data(), size, most, round)
                                                    : LLVMFuzzerMutate(input.data(), size, most));
    run(input, path);
  }
  std::filesystem::remove(path);
}
