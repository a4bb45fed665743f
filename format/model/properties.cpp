#include "format/model/properties.h"

#include <algorithm>

namespace kreel {

void Properties::set(std::string_view name, std::string_view value) {
  const auto found = std::ranges::find(entries_, name, &Entry::first);
  if (found == entries_.end()) {
    entries_.emplace_back(name, value);
  } else {
    found->second = value;
  }
}

void Properties::set_all(const Properties& overrides) {
  for (const auto& [name, value] : overrides) set(name, value);
}

void Properties::erase(std::string_view name) {
  std::erase_if(entries_, [&](const Entry& entry) { return entry.first == name; });
}

std::optional<std::string_view> Properties::get(std::string_view name) const {
  const auto found = std::ranges::find(entries_, name, &Entry::first);
  if (found == entries_.end()) return std::nullopt;
  return found->second;
}

}  // namespace kreel
