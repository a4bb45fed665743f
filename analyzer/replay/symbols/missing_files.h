// Collects the modules that lack symbols or unwind tables, to warn about them once and say what to do.
#pragma once

#include <map>

#include "analyzer/results/warning.h"
#include "format/model/module.h"

namespace kreel::analyzer {

class MissingFiles {
 public:
  void lacks_names(const Module& module);
  void lacks_unwind_tables(const Module& module);

  Warnings warnings() const;

 private:
  struct Modules {
    std::map<ModuleKey, std::string> labels;

    void add(const Module& module);
    std::string list() const;
  };

  Modules findable_;  // have a build id
  Modules generated_;
  Modules others_;
  Modules not_unwound_;
  Modules never_unwound_;  // have no build id
};

// What follows the last slash.
std::string_view base_name(std::string_view path);

}  // namespace kreel::analyzer
