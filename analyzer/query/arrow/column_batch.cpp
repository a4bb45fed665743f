#include "analyzer/query/arrow/column_batch.h"

#include "format/base/utf8.h"

namespace kreel::analyzer {

std::string_view BatchStrings::at(size_t number) const {
  return std::string_view(bytes).substr(static_cast<size_t>(offsets[number]),
                                        static_cast<size_t>(offsets[number + 1] - offsets[number]));
}

void BatchStrings::add(std::string_view value, bool is_text) {
  is_text ? append_utf8(bytes, value) : void(bytes += value);
  offsets.push_back(static_cast<int32_t>(bytes.size()));
}

void BatchColumn::allocate() {
  valid_ = static_cast<uint64_t*>(memory_->take(kRows / 8));
  values_ = memory_->take(kRows * (has_dictionary_    ? sizeof(int32_t)
                                   : has_bytes(kind_) ? 0
                                                      : sizeof(uint64_t)));
}

void BatchColumn::set_bytes(size_t row, std::string_view bytes) {
  if (!has_dictionary_) {
    strings_->offsets.resize(row + 1, static_cast<int32_t>(strings_->bytes.size()));
    return strings_->add(bytes, kind_ != CellKind::bytes);
  }
  auto& [text, number] = recent_[bytes.size() % recent_.size()];
  if (number == 0 || text != bytes) {
    text = bytes;
    const auto [entry, is_new] = numbers_.try_emplace(text, strings_->size());
    if (is_new) strings_->add(bytes, true);
    number = entry->second + 1;
  }
  static_cast<int32_t*>(values_)[row] = number - 1;
}

void BatchColumn::finish(size_t rows) {
  numbers_ = {};
  if (count_ == 0 || !has_bytes(kind_) || has_dictionary_) return;
  strings_->offsets.resize(rows + 1, static_cast<int32_t>(strings_->bytes.size()));
  strings_->bytes.shrink_to_fit();
}

Cell BatchColumn::get(size_t row) const {
  if (count_ == 0 || (valid_[row / 64] >> row % 64 & 1) == 0) return {};
  if (!has_bytes(kind_)) return {kind_, static_cast<const uint64_t*>(values_)[row]};
  return {
      kind_, 0,
      strings_->at(has_dictionary_ ? static_cast<size_t>(static_cast<const int32_t*>(values_)[row]) : row)};
}

std::vector<const void*> BatchColumn::buffers() const {
  // Events have many fields that only other types use. All such columns share these zeros.
  alignas(64) static std::array<uint64_t, kRows> zeros{};
  const bool has_offsets = has_bytes(kind_) && !has_dictionary_;
  if (count_ == 0) return std::vector<const void*>(has_offsets ? 3 : 2, zeros.data());
  if (has_offsets) return {valid_, strings_->offsets.data(), strings_->bytes.data()};
  return {valid_, values_};
}

}  // namespace kreel::analyzer
