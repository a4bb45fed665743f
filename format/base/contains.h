// Membership tests for strings and lists.
#pragma once

#include <algorithm>
#include <initializer_list>
#include <string_view>
#include <type_traits>
#include <vector>

namespace kreel {

constexpr bool contains(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}

constexpr bool contains(std::string_view letters, char letter) {
  return letters.find(letter) != std::string_view::npos;
}

template <typename Item, typename List = std::initializer_list<Item>>
constexpr bool is_one_of(const Item& item, const List& list) {
  return std::ranges::find(list, item) != std::ranges::end(list);
}

template <typename Item>
void add_once(std::vector<Item>& list, std::type_identity_t<Item> item) {
  if (!is_one_of(item, list)) list.push_back(std::move(item));
}

}  // namespace kreel
