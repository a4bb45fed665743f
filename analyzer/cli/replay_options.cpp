#include "analyzer/cli/replay_options.h"

#include "analyzer/files/open/open_trace.h"

namespace kreel::analyzer {

void ReplayOptions::declare(Options& options) {
  options.argument("FILE", "The trace, or - for standard input", store(path_));
  selection_.declare(options);
  symbols_.declare(options);
}

OpenReplay ReplayOptions::open() const { return {open_trace(path_), selection_, symbols_}; }

}  // namespace kreel::analyzer
