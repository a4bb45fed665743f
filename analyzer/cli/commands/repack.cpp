// `kreel repack` rewrites a trace with the strongest compression.
#include "analyzer/cli/command.h"
#include "analyzer/cli/rewrite_options.h"
#include "analyzer/files/open/open_trace.h"

namespace kreel::analyzer {
namespace {

// The writer keeps chunks and segments within the format's limits.
WriterOptions smallest() {
  return {.chunk_bytes = SIZE_MAX,
          .segment_bytes = UINT64_MAX,
          .dictionary_bytes = SIZE_MAX,
          .segment_duration = Duration::max(),
          .compression_level = 19,
          .effort = Effort::thorough};
}

int run_repack(const Command& command, Arguments arguments) {
  RewriteOptions files;
  Options options;
  files.declare(options);
  if (!command.parse(options, arguments)) return 0;
  // Read a pipe into a file first. Copying straight from it would end a chunk whenever the writer pauses.
  files.save(open_trace_as_file(files.input()), {}, smallest());
  return 0;
}

}  // namespace

void add_repack_command(std::vector<Command>& all) {
  all.push_back({.name = "repack",
                 .summary = "Recompress a trace as small as possible, without loss (slow)",
                 .examples = "kreel repack -o attachment.kreel trace.kreel",
                 .group = CommandGroup::share,
                 .run = run_repack});
}

}  // namespace kreel::analyzer
