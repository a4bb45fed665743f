#pragma once

#include <algorithm>
#include <vector>

namespace kreel {

template <typename T>
void sort_unique(std::vector<T>& values) {
  std::ranges::sort(values);
  values.erase(std::ranges::unique(values).begin(), values.end());
}

}  // namespace kreel
