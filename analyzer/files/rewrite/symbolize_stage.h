// The stage of a copy that stores what debug files add to a trace, and replaces stack copies with frames.
#pragma once

#include "analyzer/files/rewrite/rewrite.h"
#include "analyzer/replay/symbols/symbolizer.h"
#include "analyzer/results/warning.h"
#include "format/system/process/stack_copy.h"

namespace kreel::analyzer {

class SymbolizeStage final : public Rewrite {
 public:
  explicit SymbolizeStage(const SymbolOptions& options) : symbolizer_(options) {}

  void start(CopyPlan& plan) override;
  void on_event(const Event& event) override;
  void change_stack(std::vector<Location>& frames) override;
  const Symbol* symbol(const Module& module, uint64_t offset) override;

  Warnings warnings() const { return symbolizer_.warnings(); }

 private:
  // A type whose samples have stack copies.
  struct Unwound {
    StackCopyFields fields;
    std::vector<uint32_t> kept_slots;
  };

  Symbolizer symbolizer_;
  TraceInfo source_;
  TraceInfo copy_;
  std::vector<std::optional<Unwound>> unwound_;  // by TypeId
  std::vector<uint64_t> values_;
  std::vector<Location> frames_;  // of the stack that is being written
};

}  // namespace kreel::analyzer
