#include "analyzer/results/warning.h"

#include <array>

namespace kreel::analyzer {

std::string_view to_string(WarningCode code) {
  constexpr auto kNames = std::to_array<std::string_view>(
      {"unfinished", "damaged", "gap", "out-of-order", "imported", "partial-recording", "missing-events",
       "no-stacks", "no-symbols", "empty-selection", "list-cut", "left-out", "uncertain", "unused-option",
       "script"});
  static_assert(kNames.size() == raw(WarningCode::script) + 1);
  return kNames[raw(code)];
}

std::vector<std::string> texts_of(std::span<const Warning> warnings) {
  std::vector<std::string> texts;
  for (const Warning& warning : warnings) texts.push_back(warning.text);
  return texts;
}

}  // namespace kreel::analyzer
