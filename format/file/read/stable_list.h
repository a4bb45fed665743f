#pragma once

#include <array>
#include <memory>

#include "format/base/limits.h"
#include "format/base/past_limit.h"

namespace kreel {

// A dictionary's entries, numbered from 1. Neither the entries nor the pointers to their blocks ever move, so
// while one thread adds entries, other threads may read those that existed when they started.
template <typename T>
class StableList {
 public:
  void add(T entry) {
    if (size_ == limits::kDictionaryEntries)
      throw past_limit(limits::kDictionaryEntries, "entries in a dictionary");
    auto& block = blocks_[size_ / kBlock];
    if (!block) block = std::make_unique<T[]>(kBlock);
    block[size_++ % kBlock] = std::move(entry);
  }

  size_t size() const { return size_; }
  size_t memory() const { return sizeof blocks_ + (size_ + kBlock - 1) / kBlock * kBlock * sizeof(T); }

  const T& at(uint64_t number) const {
    if (number - 1 >= size_) throw FormatError("a reference leads outside its dictionary");
    return (*this)[number];
  }
  // No bounds check. Other threads must use this, because at() reads the size, which may be changing.
  const T& operator[](uint64_t number) const { return blocks_[(number - 1) / kBlock][(number - 1) % kBlock]; }

 private:
  static constexpr size_t kBlock = 2048;
  std::array<std::unique_ptr<T[]>, limits::kDictionaryEntries / kBlock> blocks_;
  size_t size_ = 0;
};

}  // namespace kreel
