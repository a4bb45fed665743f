#include "analyzer/replay/glob_list.h"

#include <fmt/core.h>

#include <algorithm>

#include "format/base/error.h"
#include "format/base/strings.h"
#include "format/recording/selectors/glob.h"

namespace kreel::analyzer {

Options::Setter GlobList::setter() {
  return [this](std::string_view list) {
    for (const std::string_view glob : split(list, ',')) globs_.emplace_back(trim(glob));
    if (list.empty() || std::ranges::count(globs_, "") > 0)
      throw UsageError(fmt::format("'{}' is not a list of names, such as 'one,other*'", list));
  };
}

bool GlobList::matches(std::string_view name) const {
  return std::ranges::any_of(globs_, [&](const std::string& glob) { return glob_matches(glob, name); });
}

void GlobList::warn_of_unmatched(std::string_view thing, std::span<const std::string> names,
                                 Warnings& warnings) const {
  for (const std::string& glob : globs_) {
    if (std::ranges::none_of(names, [&](const std::string& name) { return glob_matches(glob, name); }))
      warnings.push_back({WarningCode::empty_selection,
                          fmt::format("no {} matches '{}'{}", thing, glob, did_you_mean(glob, names))});
  }
}

}  // namespace kreel::analyzer
