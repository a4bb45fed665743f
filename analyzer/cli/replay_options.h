// The arguments of every command that replays a trace: the file, a selection, and where to find symbols.
#pragma once

#include "analyzer/replay/replay.h"

namespace kreel::analyzer {

struct OpenReplay {
  OpenReplay(TraceReader reader, const SelectionOptions& selection, const SymbolOptions& symbols)
      : trace(std::move(reader)), replay(trace, selection.resolve(trace), symbols) {}

  TraceReader trace;
  Replay replay;
};

class ReplayOptions {
 public:
  void declare(Options& options);

  const std::string& path() const { return path_; }
  OpenReplay open() const;

 private:
  std::string path_;
  SelectionOptions selection_;
  SymbolOptions symbols_;
};

}  // namespace kreel::analyzer
