#pragma once

#include <memory>
#include <span>
#include <type_traits>

namespace kreel {

// A buffer for plain values that are written before they are read. Unlike a vector it neither clears nor
// copies them, so pages that are never written take no memory.
template <typename T>
class WorkArray {
  static_assert(std::is_trivially_copyable_v<T> && std::is_trivially_destructible_v<T>);

 public:
  // The contents are lost if the array must grow.
  std::span<T> resize(size_t size) {
    if (size > capacity_) {
      // Allocate 25% extra: chunks vary a little in size, and each new allocation costs page faults.
      const size_t capacity = size + size / 4;
      items_.reset(static_cast<T*>(::operator new(capacity * sizeof(T))));
      capacity_ = capacity;
    }
    size_ = size;
    return items();
  }

  std::span<T> items() const { return {items_.get(), size_}; }
  size_t memory() const { return capacity_ * sizeof(T); }

 private:
  struct Release {
    void operator()(T* items) const { ::operator delete(items); }
  };

  std::unique_ptr<T, Release> items_;
  size_t size_ = 0;
  size_t capacity_ = 0;
};

}  // namespace kreel
