#include "analyzer/analyses/common/grouping.h"

#include <algorithm>
#include <array>

#include "format/base/error.h"

namespace kreel::analyzer {

Grouping parse_grouping(std::string_view text) {
  constexpr std::array<std::string_view, 4> kNames{"none", "task", "comm", "cpu"};
  const auto* found = std::ranges::find(kNames, text);
  if (found == kNames.end())
    throw UsageError("'" + std::string(text) + "' is not one of task, comm, cpu and none");
  return static_cast<Grouping>(found - kNames.begin());
}

}  // namespace kreel::analyzer
