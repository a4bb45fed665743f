// Names the addresses in stacks, from the trace and from files with the recorded build id. It never uses the
// analysing machine's kernel symbols, and never guesses the nearest symbol.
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

  // Completes `recorded`, the trace's symbol for the location or null, from debug files. Returns `recorded`
  // if they add nothing. `is_caller` is false only for a stack's innermost frame. Valid until the next call.
  const Symbol* complete(const Location& location, bool is_caller, const Symbol* recorded);

  // The event's stack plus the user frames found in its stack copy. Valid until another event is unwound.
  const Stack* unwind(const Event& event, const StackCopyFields& fields, std::string_view architecture);

  // One warning for each kind of failure to name or unwind so far.
  Warnings warnings() const;

 private:
  class State;
  std::unique_ptr<State> state_;
};

}  // namespace kreel::analyzer
