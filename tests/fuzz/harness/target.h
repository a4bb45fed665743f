// What a fuzz target defines, and what it may use. Only kreel's own Error may come of bad input, so a target
// catches nothing else.
#pragma once

#include <cstdio>
#include <cstdlib>
#include <string_view>

#include "format/base/bytes.h"
#include "format/base/error.h"

extern "C" {
int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size);
// Optional.
size_t LLVMFuzzerCustomMutator(uint8_t* data, size_t size, size_t most, unsigned seed);
// The driver's own mutation, for a custom one to fall back on.
size_t LLVMFuzzerMutate(uint8_t* data, size_t size, size_t most);
}

namespace kreel::fuzz {

inline void expect(bool holds, const char* promise) {
  if (holds) return;
  std::fprintf(stderr, "broken promise: %s\n", promise);
  std::abort();
}

inline void expect_safe_for_a_terminal(std::string_view text) {
  for (const char c : text) {
    expect(c == '\n' || c == '\t' || (static_cast<uint8_t>(c) >= ' ' && c != 0x7f),
           "output has no control characters");
  }
}

// Whether `work` ran to its end, rather than refusing its input.
template <typename Work>
bool attempt(Work work) try {
  work();
  return true;
} catch (const Error&) {
  return false;
}

}  // namespace kreel::fuzz
