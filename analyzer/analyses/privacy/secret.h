// A random key that exists only in memory. Equal inputs give equal results. Once the key is gone, nobody can
// recover an input from its result, or test a guess against it.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>

namespace kreel::analyzer {

class Secret {
 public:
  Secret();
  Secret(const Secret&) = delete;
  Secret& operator=(const Secret&) = delete;
  ~Secret();

  uint64_t hash(std::string_view text) const;
  uint64_t hash(uint64_t first, uint64_t second) const;

  // Returns a name such as "task-k3x9m2qa7b" for the kind "task".
  std::string pseudonym(std::string_view kind, std::string_view text) const;
  // Returns different bytes of the same length. Bytes that are all zero reveal nothing, and are kept.
  std::string scramble(std::string_view bytes) const;
  // A one-to-one map of [0, count) onto itself.
  uint64_t permute(uint64_t value, uint64_t count) const;

 private:
  std::array<uint8_t, 16> key_{};
};

}  // namespace kreel::analyzer
