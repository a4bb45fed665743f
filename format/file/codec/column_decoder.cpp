#include <algorithm>

#include "format/file/codec/column.h"
#include "format/file/codec/predictors.h"
#include "format/file/codec/varint.h"

namespace kreel {
namespace {

class Tails {
 public:
  explicit Tails(ByteSpan bytes) : at_(bytes.data()), end_(bytes.data() + bytes.size()) {}

  // A branch on whether a row has a tail would often be mispredicted, so tails of up to 2 bytes use none.
  uint64_t code_of(uint64_t head) {
    const uint64_t has_tail = head >> 7;
    if (end_ - at_ >= 2) [[likely]] {
      const uint64_t bytes = load<uint16_t>(at_) & (0 - has_tail);
      if ((bytes & 0x8080) != 0x8080) [[likely]] {
        const uint64_t has_second = (bytes >> 7) & 1;
        at_ += has_tail + has_second;
        return (head & 0x7f) | (bytes & 0x7f) << 7 | (bytes & 0x7f00 & (0 - has_second)) << 6;
      }
    }
    if (has_tail == 0) return head;
    ByteReader reader({at_, end_});
    const uint64_t code = (head & 0x7f) | reader.varint() << 7;
    at_ = end_ - reader.remaining();
    return code;
  }

 private:
  const uint8_t* at_;
  const uint8_t* end_;
};

// Differences and Positions compute a row's value from its guess and its code. Code 0 means the guess.
struct Differences {
  uint64_t shift;

  uint64_t value(uint64_t guess, uint64_t code) const { return guess + (unzigzag(code) << shift); }
};

struct Positions {
  Values entries;  // kFirstEntry zeros and then the dictionary, so a code is an index into this
  size_t next_new = predictors::kFirstEntry;

  uint64_t value(uint64_t guess, uint64_t code) {
    if (code == predictors::kNewEntry) [[unlikely]]
      code = next_new++;
    if (code >= entries.size()) throw FormatError("a column refers past its dictionary");
    return entries[code] | (guess & (0 - uint64_t{code == predictors::kHit}));
  }
};

// Decodes eight rows at a time, because in most such groups every guess is right or no row has a tail.
template <typename Model, typename Codes>
[[gnu::flatten]] void get_values(Model model, Codes codes, const uint8_t* heads, Tails tails,
                                 std::span<uint64_t> values) {
  constexpr uint64_t kTopBits = 0x8080808080808080;
  const auto put = [&](size_t row, uint64_t value) {
    values[row] = value;
    model.learn(value);
  };
  const auto get = [&](size_t row, uint64_t code) { put(row, codes.value(model.guess(row), code)); };
  size_t row = 0;
  for (; row + 8 <= values.size(); row += 8) {
    uint64_t eight = load<uint64_t>(heads + row);
    if (eight == 0) {
#pragma GCC unroll 8
      for (size_t i = 0; i < 8; ++i) put(row + i, model.guess(row + i));
    } else if ((eight & kTopBits) == 0) {
#pragma GCC unroll 8
      for (size_t i = 0; i < 8; ++i) get(row + i, heads[row + i]);
    } else {
      for (size_t i = 0; i < 8; ++i, eight >>= 8) get(row + i, tails.code_of(eight & 0xff));
    }
  }
  for (; row < values.size(); ++row) get(row, tails.code_of(heads[row]));
}

}  // namespace

void ColumnDecoder::decode(Coding coding, ByteSpan bytes, Values keys, std::span<uint64_t> values) {
  ByteReader reader(bytes);
  if (coding.predictor == Predictor::constant) {
    std::ranges::fill(values, unzigzag(reader.varint()));
    return;
  }

  const uint64_t shift = reader.varint();
  const uint64_t literal_count = reader.varint();
  if (shift > 63 || literal_count > values.size() || (coding.uses_key() && keys.size() != values.size())) {
    throw FormatError("a column's coding is invalid");
  }
  literals_.resize(predictors::kFirstEntry + literal_count);
  const auto literals = std::span(literals_).subspan(predictors::kFirstEntry);
  uint64_t previous = 0;
  for (uint64_t& literal : literals) previous = literal = previous + (unzigzag(reader.varint()) << shift);

  const uint8_t* const heads = reader.take(values.size()).data();
  const Tails tails(reader.take(reader.remaining()));
  predictors::with(coding.predictor, keys, literals, buckets_, [&](auto model) {
    if (coding.dictionary) {
      get_values(model, Positions{literals_}, heads, tails, values);
    } else {
      get_values(model, Differences{shift}, heads, tails, values);
    }
  });
}

}  // namespace kreel
