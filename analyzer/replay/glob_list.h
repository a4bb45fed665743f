// The value of an option such as --name GLOB[,GLOB].
#pragma once

#include "analyzer/results/warning.h"
#include "format/base/options.h"

namespace kreel::analyzer {

class GlobList {
 public:
  // The option may be given several times. Space around a glob is dropped, and an empty one is refused.
  Options::Setter setter();

  const std::vector<std::string>& globs() const { return globs_; }
  bool matches(std::string_view name) const;
  // Like matches(), but every name passes if the option was not given.
  bool admits(std::string_view name) const { return globs_.empty() || matches(name); }

  // Warns "no `thing` matches 'GLOB'", with the nearest name, for each glob that matches none of `names`.
  void warn_of_unmatched(std::string_view thing, std::span<const std::string> names,
                         Warnings& warnings) const;

 private:
  std::vector<std::string> globs_;
};

}  // namespace kreel::analyzer
