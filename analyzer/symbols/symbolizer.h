// Names the places in stacks. Never from the analysing machine's kernel, and never by the nearest symbol.
#pragma once

#include <set>

#include "analyzer/symbols/call_stack.h"
#include "format/base/options.h"
#include "format/model/stack.h"

namespace kreel {

class SymbolTable;

// Where names may come from, besides the trace.
struct SymbolOptions {
  void declare(Options& options);
};

class Symbolizer {
 public:
  explicit Symbolizer(const SymbolOptions& options);

  // Appends the frames at a location, innermost first. `symbols` are the trace's.
  void name(const Location& location, const SymbolTable& symbols, CallStack& out);

  // What could not be named so far, said once.
  std::vector<std::string> warnings() const;

 private:
  std::set<std::string> unnamed_modules_;
};

}  // namespace kreel
