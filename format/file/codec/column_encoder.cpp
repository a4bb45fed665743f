#include <absl/hash/hash.h>

#include <algorithm>

#include "format/file/codec/column.h"
#include "format/file/codec/predictors.h"
#include "format/file/codec/varint.h"

namespace kreel {
namespace {

// Low bits that are zero in every value, as in aligned addresses.
unsigned common_zero_bits(Values values) {
  constexpr size_t kBlock = 8;
  uint64_t any = 0;
  for (; values.size() >= kBlock && any % 2 == 0; values = values.subspan(kBlock)) {
#pragma GCC unroll 8
    for (size_t i = 0; i < kBlock; ++i) any |= values[i];
  }
  for (const uint64_t value : values.first(std::min(values.size(), kBlock))) any |= value;
  return any == 0 ? 0 : static_cast<unsigned>(std::countr_zero(any));
}

uint64_t difference_code(uint64_t value, uint64_t guess, unsigned shift) {
  return zigzag(static_cast<uint64_t>(static_cast<int64_t>(value - guess) >> shift));
}

// Writes each code's first byte (head) and its other bytes (tail) to two streams, which compress better.
struct CodeWriter {
  uint8_t* head;
  uint8_t* tail;

  void put(uint64_t code) {
    if (code >= 0x80) return put_noise(code);
    *head++ = static_cast<uint8_t>(code);
  }

  // For noisy values, where a branch on "has a tail" would often be mispredicted. The tail byte is always
  // written, and the pointer advances only if the byte is needed.
  void put_noise(uint64_t code) {
    uint64_t rest = code >> 7;
    const unsigned has_tail = rest != 0 ? 1 : 0;
    *head++ = static_cast<uint8_t>(code | has_tail << 7);
    for (; rest >= 0x80; rest >>= 7) *tail++ = static_cast<uint8_t>(rest | 0x80);
    *tail = static_cast<uint8_t>(rest);
    tail += has_tail;
  }
};

}  // namespace

struct ColumnEncoder::Scratch {
  Bytes preface;
  std::unique_ptr<uint8_t[]> codes;  // the heads, then the tails; untouched pages take no memory
  size_t code_bytes = 0;
  std::vector<uint64_t> literals, buckets;
  std::vector<uint32_t> entries;  // a hash table of the literals' codes; 0 marks a free slot

  struct Examples {
    std::array<uint64_t, 7> values;
    size_t count = 0;
  };
  std::vector<Examples> examples;

  CodeWriter make_room(size_t rows) {
    if (code_bytes < rows * kMaxVarintBytes) {
      code_bytes = 2 * rows * kMaxVarintBytes;
      codes.reset();
      codes = std::make_unique_for_overwrite<uint8_t[]>(code_bytes);
    }
    return {codes.get(), codes.get() + rows};
  }

  // The median of each bucket's first few values, in the order of the buckets' first use.
  void find_typical_values(Values values, Values keys) {
    constexpr uint64_t kFull = UINT64_MAX;
    buckets.assign(kKeyBuckets, 0);
    examples.clear();
    uint64_t* const table = buckets.data();
    for (size_t row = 0; row < values.size(); ++row) {
      uint64_t& bucket = table[key_bucket(keys[row])];
      if (bucket == kFull) continue;
      if (bucket == 0) {
        examples.emplace_back();
        bucket = examples.size();
      }
      Examples& seen = examples[bucket - 1];
      seen.values[seen.count++] = values[row];
      if (seen.count == seen.values.size()) bucket = kFull;
    }
    for (Examples& seen : examples) {
      uint64_t* first = seen.values.data();
      std::nth_element(first, first + (seen.count - 1) / 2, first + seen.count);
      literals.push_back(first[(seen.count - 1) / 2]);
    }
  }

  // Not inlined, so that each loop has the registers to itself.
  template <typename Model>
  [[gnu::noinline]] static CodeWriter put_differences(Model model, Values values, unsigned shift,
                                                      CodeWriter out) {
    for (size_t row = 0; row < values.size(); ++row) {
      const uint64_t value = values[row], guess = model.guess(row);
      if constexpr (std::is_same_v<Model, predictors::Typical>) {
        out.put_noise(difference_code(value, guess, shift));
      } else {
        out.put(difference_code(value, guess, shift));
      }
      model.learn(value);
    }
    return out;
  }

  uint64_t dictionary_code(uint64_t value) {
    const size_t mask = entries.size() - 1;
    size_t place = absl::HashOf(value) & mask;
    for (; entries[place] != 0; place = (place + 1) & mask) {
      if (literals[entries[place] - predictors::kFirstEntry] == value) return entries[place];
    }
    entries[place] = static_cast<uint32_t>(predictors::kFirstEntry + literals.size());
    literals.push_back(value);
    return predictors::kNewEntry;
  }

  template <typename Model>
  [[gnu::noinline]] CodeWriter put_positions(Model model, Values values, CodeWriter out) {
    entries.assign(std::bit_ceil(values.size() * 3 / 2 + 1), 0);
    for (size_t row = 0; row < values.size(); ++row) {
      const uint64_t value = values[row];
      out.put(value == model.guess(row) ? predictors::kHit : dictionary_code(value));
      model.learn(value);
    }
    return out;
  }
};

ColumnEncoder::ColumnEncoder() : scratch_(std::make_unique<Scratch>()) {}
ColumnEncoder::~ColumnEncoder() = default;

ColumnParts ColumnEncoder::encode(Coding coding, Values values, Values keys) {
  Scratch& s = *scratch_;
  s.preface.clear();
  if (coding.predictor == Predictor::constant) {
    put_varint(s.preface, zigzag(values.front()));
    return {s.preface, {}, {}};
  }

  const CodeWriter start = s.make_room(values.size());
  CodeWriter end = start;
  s.literals.clear();
  // Except with Predictor::copy, every guess is 0 or one of the values, so it has the same low zero bits.
  const unsigned shift = coding.predictor == Predictor::copy ? 0 : common_zero_bits(values);
  if (coding.predictor == Predictor::typical) s.find_typical_values(values, keys);
  predictors::with(coding.predictor, keys, s.literals, s.buckets, [&](auto model) {
    end = coding.dictionary ? s.put_positions(model, values, start)
                            : Scratch::put_differences(model, values, shift, start);
  });

  put_varint(s.preface, shift);
  put_varint(s.preface, s.literals.size());
  uint64_t previous = 0;
  for (const uint64_t literal : s.literals) {
    put_varint(s.preface, difference_code(literal, previous, shift));
    previous = literal;
  }
  return {s.preface, ByteSpan(start.head, end.head), ByteSpan(start.tail, end.tail)};
}

}  // namespace kreel
