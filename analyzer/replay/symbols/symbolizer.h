// Names the places in stacks: from the trace, and from files that have the build id of what was recorded.
// Never from the analysing machine's kernel, and never by the nearest symbol.
#pragma once

#include "analyzer/results/call_stack.h"
#include "analyzer/results/warning.h"
#include "format/base/options.h"
#include "format/model/stack.h"

namespace kreel {
class SymbolTable;
struct Event;
struct StackCopyFields;
}  // namespace kreel

namespace kreel::analyzer {

// Where names may come from, besides the trace.
struct SymbolOptions {
  std::vector<std::string> folders;  // searched by build id; one may also be a single file
  std::string sysroot;
  bool trace_only = false;

  void declare(Options& options);
};

class Symbolizer {
 public:
  explicit Symbolizer(const SymbolOptions& options);
  ~Symbolizer();

  // Innermost first, with inlined functions as frames of their own. `symbols` are the trace's.
  CallStack name(const Stack& stack, const SymbolTable& symbols);

  // What files add to `recorded`, which is the trace's symbol for the location or null; that itself if they
  // add nothing. `is_caller` says that it is not a stack's innermost. Valid until the next call.
  const Symbol* complete(const Location& location, bool is_caller, const Symbol* recorded);

  // The event's stack with the user frames that its stack copy proves. Valid until another event is unwound.
  const Stack* unwind(const Event& event, const StackCopyFields& fields, std::string_view architecture);

  // What could not be named or unwound so far, said once.
  Warnings warnings() const;

 private:
  class State;
  std::unique_ptr<State> state_;
};

}  // namespace kreel::analyzer
