#include "analyzer/analyses/privacy/secret.h"

#include <sodium.h>

#include <algorithm>
#include <utility>

#include "format/base/bytes.h"
#include "format/base/error.h"

namespace kreel::analyzer {

Secret::Secret() {
  static_assert(sizeof key_ == crypto_shorthash_KEYBYTES);
  if (sodium_init() < 0) throw Error("cannot get random numbers from the system");
  randombytes_buf(key_.data(), key_.size());
}

Secret::~Secret() { sodium_memzero(key_.data(), key_.size()); }

uint64_t Secret::hash(std::string_view text) const {
  std::array<uint8_t, crypto_shorthash_BYTES> digest{};
  crypto_shorthash(digest.data(), as_byte_span(text).data(), text.size(), key_.data());
  return load<uint64_t>(digest.data());
}

uint64_t Secret::hash(uint64_t first, uint64_t second) const {
  const std::array words{first, second};
  return hash(as_text(bytes_of(words)));
}

std::string Secret::pseudonym(std::string_view kind, std::string_view text) const {
  constexpr std::string_view kLetters = "0123456789abcdefghjkmnpqrstvwxyz";
  // With "task-", this fills the 15 characters of a comm. A collision is unlikely among a million names.
  constexpr int kLength = 10;
  std::string name = std::string(kind) + '-';
  uint64_t bits = hash(text);
  for (int i = 0; i < kLength; ++i, bits /= kLetters.size()) name += kLetters[bits % kLetters.size()];
  return name;
}

std::string Secret::scramble(std::string_view bytes) const {
  std::string result(bytes);
  if (bytes.find_first_not_of('\0') == std::string_view::npos) return result;
  const uint64_t seed = hash(bytes);
  for (size_t at = 0; at < result.size(); at += sizeof seed) {
    const uint64_t word = hash(seed, at);
    std::memcpy(result.data() + at, &word, std::min(sizeof word, result.size() - at));
  }
  return result;
}

// A Feistel network over the next even number of bits, applied again until the result is in range.
uint64_t Secret::permute(uint64_t value, uint64_t count) const {
  constexpr uint64_t kRounds = 8;
  const auto half = static_cast<unsigned>(std::bit_width(count - 1) + 1) / 2;
  const uint64_t mask = (uint64_t{1} << half) - 1;
  do {
    uint64_t left = value >> half, right = value & mask;
    for (uint64_t round = 0; round < kRounds; ++round)
      left = std::exchange(right, left ^ (hash(right, count * kRounds + round) & mask));
    value = left << half | right;
  } while (value >= count);
  return value;
}

}  // namespace kreel::analyzer
