#include "analyzer/query/arrow/column_batch.h"

#include <array>

#include "format/base/utf8.h"

namespace kreel::analyzer {

void BatchColumn::allocate() {
  valid_.resize(kRows / 8);
  has_bytes(kind_) ? offsets_.reserve(kRows + 1) : values_.reserve(kRows);
}

void BatchColumn::set_bytes(size_t row, std::string_view bytes) {
  while (offsets_.size() <= row) offsets_.push_back(static_cast<int32_t>(bytes_.size()));
  // Most columns are as wide in their later rows as in their first.
  constexpr size_t kSampledRows = 256;
  if (count_ == kSampledRows) bytes_.reserve(std::min(bytes_.size() * kRows / row * 9 / 8, size_t{64} << 20));
  kind_ == CellKind::bytes ? void(bytes_ += bytes) : append_utf8(bytes_, bytes);
}

void BatchColumn::finish(size_t rows) {
  if (count_ == 0) return;
  has_bytes(kind_) ? offsets_.resize(rows + 1, static_cast<int32_t>(bytes_.size())) : values_.resize(rows);
}

Cell BatchColumn::get(size_t row) const {
  if (count_ == 0 || (valid_[row / 8] >> row % 8 & 1) == 0) return {};
  if (!has_bytes(kind_)) return {kind_, values_[row]};
  return {kind_, 0,
          std::string_view(bytes_).substr(static_cast<size_t>(offsets_[row]),
                                          static_cast<size_t>(offsets_[row + 1] - offsets_[row]))};
}

std::vector<const void*> BatchColumn::buffers() const {
  // Events have many fields that only other types use. All such columns share these zeros.
  alignas(64) static std::array<uint64_t, kRows> zeros{};
  if (count_ == 0) return std::vector<const void*>(has_bytes(kind_) ? 3 : 2, zeros.data());
  if (has_bytes(kind_)) return {valid_.data(), offsets_.data(), bytes_.data()};
  return {valid_.data(), values_.data()};
}

}  // namespace kreel::analyzer
