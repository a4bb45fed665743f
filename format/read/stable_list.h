#pragma once

#include <array>
#include <memory>

#include "format/base/error.h"
#include "format/model/limits.h"

namespace kreel {

// A dictionary's entries, numbered from 1. They never move and neither does anything that leads to them, so
// other threads may read the entries that existed when they started while one thread adds more.
template <typename T>
class StableList {
 public:
  void add(T entry) {
    if (size_ == limits::kDictionaryEntries)
      throw FormatError("a dictionary is larger than the format allows");
    auto& block = blocks_[size_ / kBlock];
    if (!block) block = std::make_unique<T[]>(kBlock);
    block[size_++ % kBlock] = std::move(entry);
  }

  size_t size() const { return size_; }

  // The entry with this number, which must be among the first `known`.
  const T& at(uint64_t number, size_t known) const {
    if (number - 1 >= known) throw FormatError("a reference leads outside its dictionary");
    return blocks_[(number - 1) / kBlock][(number - 1) % kBlock];
  }
  const T& at(uint64_t number) const { return at(number, size_); }

 private:
  static constexpr size_t kBlock = 2048;
  std::array<std::unique_ptr<T[]>, limits::kDictionaryEntries / kBlock> blocks_;
  size_t size_ = 0;
};

}  // namespace kreel
