// Copies a trace and adds symbols from this machine's debug files, so that its readers do not need the files.
#include "analyzer/cli/command.h"
#include "analyzer/cli/console.h"
#include "analyzer/cli/rewrite_options.h"
#include "analyzer/files/open/open_trace.h"
#include "analyzer/files/rewrite/symbolize_stage.h"

namespace kreel::analyzer {
namespace {

int run_symbolize(const Command& command, Arguments arguments) {
  RewriteOptions files;
  SymbolOptions symbols;
  Options options;
  files.declare(options);
  symbols.declare(options);
  if (!command.parse(options, arguments)) return 0;

  const TraceReader trace = open_trace_as_file(files.input());
  SymbolizeStage stage(symbols);
  files.save(trace, std::array<Rewrite*, 1>{&stage});
  print_warnings(stage.warnings());
  return 0;
}

}  // namespace

void add_symbolize_command(std::vector<Command>& all) {
  all.push_back({.name = "symbolize",
                 .summary = "Copy a trace, adding names, source lines and unwound stacks from debug files",
                 .examples = "kreel symbolize --symbols build/ -o named.kreel trace.kreel",
                 .group = CommandGroup::share,
                 .run = run_symbolize});
}

}  // namespace kreel::analyzer
