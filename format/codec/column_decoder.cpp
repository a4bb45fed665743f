#include <algorithm>

#include "format/codec/column.h"
#include "format/codec/predictors.h"
#include "format/codec/varint.h"

namespace kreel {
namespace {

class Codes {
 public:
  Codes(ByteSpan heads, ByteReader tails) : heads_(heads.data()), tails_(tails) {}

  // Rows are read in order.
  uint64_t at(size_t row) {
    const uint64_t head = heads_[row];
    return head < 0x80 ? head : (head & 0x7f) | (tails_.varint() << 7);
  }

 private:
  const uint8_t* heads_;
  ByteReader tails_;
};

template <typename Model>
void get_differences(Model model, Codes codes, uint64_t shift, std::span<uint64_t> values) {
  for (size_t row = 0; row < values.size(); ++row) {
    const uint64_t value = model.guess(row) + (unzigzag(codes.at(row)) << shift);
    values[row] = value;
    model.learn(value);
  }
}

template <typename Model>
void get_positions(Model model, Codes codes, Values dictionary, std::span<uint64_t> values) {
  size_t introduced = 0;
  for (size_t row = 0; row < values.size(); ++row) {
    uint64_t value = model.guess(row);
    if (const uint64_t code = codes.at(row); code != predictors::kHit) {
      const uint64_t position = code == predictors::kNewEntry ? introduced++ : code - predictors::kFirstEntry;
      if (position >= dictionary.size()) throw FormatError("a column refers past its dictionary");
      value = dictionary[position];
    }
    values[row] = value;
    model.learn(value);
  }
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
  literals_.resize(literal_count);
  uint64_t previous = 0;
  for (uint64_t& literal : literals_) previous = literal = previous + (unzigzag(reader.varint()) << shift);

  const ByteSpan heads = reader.take(values.size());
  const Codes codes(heads, reader);
  predictors::with(coding.predictor, keys, literals_, buckets_, [&](auto model) {
    if (coding.dictionary) {
      get_positions(model, codes, literals_, values);
    } else {
      get_differences(model, codes, shift, values);
    }
  });
}

}  // namespace kreel
