#include "analyzer/query/rows/name_set.h"

#include "format/base/printable.h"
#include "format/base/strings.h"

namespace kreel::analyzer {
namespace {

constexpr size_t kLongestSqlName = 200;

std::string usable(std::string_view name) {
  return name.empty() ? "_" : printable(name.substr(0, kLongestSqlName));
}

}  // namespace

std::string NameSet::key_of(std::string_view name) { return to_lower(usable(name)); }

std::string NameSet::claim(std::string_view name) {
  const auto [entry, is_new] = taken_.try_emplace(key_of(name), 1);
  if (is_new) return usable(name);
  for (;;) {
    std::string numbered = usable(name) + "_" + std::to_string(++entry->second);
    if (taken_.try_emplace(to_lower(numbered), 1).second) return numbered;
  }
}

}  // namespace kreel::analyzer
