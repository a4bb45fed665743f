#include <absl/container/flat_hash_map.h>

#include <algorithm>

#include "format/codec/column.h"
#include "format/codec/predictors.h"
#include "format/codec/varint.h"

namespace kreel {
namespace {

// Low bits that are zero in every value, as in aligned addresses.
unsigned common_zero_bits(Values values) {
  uint64_t any = 0;
  for (const uint64_t value : values) any |= value;
  return any == 0 ? 0 : static_cast<unsigned>(std::countr_zero(any));
}

uint64_t difference_code(uint64_t value, uint64_t guess, unsigned shift) {
  return zigzag(static_cast<uint64_t>(static_cast<int64_t>(value - guess) >> shift));
}

}  // namespace

struct ColumnEncoder::Scratch {
  Bytes preface, heads, tails;
  std::vector<uint64_t> literals, buckets;
  absl::flat_hash_map<uint64_t, uint32_t> positions;

  struct Examples {
    std::array<uint64_t, 15> values;
    size_t count = 0;
  };
  std::vector<Examples> examples;

  // The first byte of each code goes to one stream and the rest to another: their statistics differ.
  void put(size_t row, uint64_t code) {
    heads[row] = static_cast<uint8_t>(code < 0x80 ? code : code | 0x80);
    if (code >= 0x80) put_varint(tails, code >> 7);
  }

  // The median of each bucket's first few values, in the order of the buckets' first use.
  void find_typical_values(Values values, Values keys) {
    buckets.assign(kKeyBuckets, 0);
    examples.clear();
    for (size_t row = 0; row < values.size(); ++row) {
      uint64_t& bucket = buckets[key_bucket(keys[row])];
      if (bucket == 0) {
        examples.emplace_back();
        bucket = examples.size();
      }
      Examples& seen = examples[bucket - 1];
      if (seen.count < seen.values.size()) seen.values[seen.count++] = values[row];
    }
    for (Examples& seen : examples) {
      uint64_t* first = seen.values.data();
      std::nth_element(first, first + (seen.count - 1) / 2, first + seen.count);
      literals.push_back(first[(seen.count - 1) / 2]);
    }
  }

  template <typename Model>
  void put_differences(Model model, Values values, unsigned shift) {
    for (size_t row = 0; row < values.size(); ++row) {
      put(row, difference_code(values[row], model.guess(row), shift));
      model.learn(values[row]);
    }
  }

  template <typename Model>
  void put_positions(Model model, Values values) {
    positions.erase(positions.begin(), positions.end());  // unlike clear(), keeps the memory
    for (size_t row = 0; row < values.size(); ++row) {
      uint64_t code = predictors::kHit;
      if (values[row] != model.guess(row)) {
        const auto [entry, is_new] =
            positions.try_emplace(values[row], static_cast<uint32_t>(literals.size()));
        if (is_new) literals.push_back(values[row]);
        code = is_new ? predictors::kNewEntry : predictors::kFirstEntry + entry->second;
      }
      put(row, code);
      model.learn(values[row]);
    }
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

  s.heads.resize(values.size());
  s.tails.clear();
  s.literals.clear();
  // Every guess but a copied one is 0 or an earlier value, and so has the same zero bits.
  const unsigned shift = coding.predictor == Predictor::copy ? 0 : common_zero_bits(values);
  if (coding.predictor == Predictor::typical) s.find_typical_values(values, keys);
  predictors::with(coding.predictor, keys, s.literals, s.buckets, [&](auto model) {
    if (coding.dictionary) {
      s.put_positions(model, values);
    } else {
      s.put_differences(model, values, shift);
    }
  });

  put_varint(s.preface, shift);
  put_varint(s.preface, s.literals.size());
  uint64_t previous = 0;
  for (const uint64_t literal : s.literals) {
    put_varint(s.preface, difference_code(literal, previous, shift));
    previous = literal;
  }
  return {s.preface, s.heads, s.tails};
}

}  // namespace kreel
