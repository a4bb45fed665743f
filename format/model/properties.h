#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace kreel {

// A short list of name-value pairs, in insertion order. A name that is set without a value has the value "".
class Properties {
 public:
  using Entry = std::pair<std::string, std::string>;

  void set(std::string_view name, std::string_view value = "");
  void set_all(const Properties& overrides);
  void erase(std::string_view name);

  std::optional<std::string_view> get(std::string_view name) const;
  bool has(std::string_view name) const { return get(name).has_value(); }

  auto begin() const { return entries_.begin(); }
  auto end() const { return entries_.end(); }
  bool empty() const { return entries_.empty(); }
  bool operator==(const Properties&) const = default;

 private:
  std::vector<Entry> entries_;
};

}  // namespace kreel
