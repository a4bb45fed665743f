#include "analyzer/results/warning.h"

#include <fmt/core.h>

#include <array>

#include "format/base/units.h"

namespace kreel::analyzer {

std::string_view to_string(WarningCode code) {
  constexpr auto kNames = std::to_array<std::string_view>(
      {"unfinished", "damaged", "gap", "out-of-order", "imported", "partial-recording", "missing-events",
       "no-stacks", "no-symbols", "empty-selection", "list-cut", "left-out", "uncertain", "unused-option",
       "script", "less-detail", "inexact"});
  static_assert(kNames.size() == raw(WarningCode::inexact) + 1);
  return kNames[raw(code)];
}

std::vector<std::string> texts_of(std::span<const Warning> warnings) {
  std::vector<std::string> texts;
  for (const Warning& warning : warnings) texts.push_back(warning.text);
  return texts;
}

void warn_of_cut_list(std::string_view which, uint64_t listed, uint64_t total, std::string_view noun,
                      std::string_view advice, Warnings& warnings) {
  if (listed >= total) return;
  warnings.push_back(
      {WarningCode::list_cut, fmt::format("only the {} {} of {} are listed; {}", which, format_count(listed),
                                          format_count(total, noun), advice)});
}

}  // namespace kreel::analyzer
