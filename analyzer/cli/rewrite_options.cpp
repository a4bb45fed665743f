#include "analyzer/cli/rewrite_options.h"

#include <fmt/core.h>

#include "analyzer/cli/command.h"
#include "analyzer/cli/console.h"
#include "analyzer/replay/recording_warnings.h"
#include "format/base/error.h"
#include "format/base/printable.h"
#include "format/base/program.h"
#include "format/base/units.h"

namespace kreel::analyzer {

void RewriteOptions::declare(Options& options) {
  options.value("-o,--output", "OUT", "The trace to write, or - for standard output", store(output_));
  declare_files(options, inputs_);
}

std::span<const std::string> RewriteOptions::input() const {
  if (!output_) throw UsageError("name the trace to write with -o OUT");
  return inputs_;
}

void RewriteOptions::save(const TraceReader& trace, std::span<Rewrite* const> stages,
                          const WriterOptions& writer) const {
  ProgressLine progress;
  const auto show = [&](Time reached) {
    progress.show(trace, reached);
    return true;
  };
  const CopyResult result =
      save_trace(trace, input().front(), *output_, stages, {.writer = writer, .on_progress = show});
  progress.clear();
  print_warnings(warnings_of_files(trace));
  if (result.source.damage_count > 0) {
    print_warnings({{WarningCode::damaged,
                     fmt::format("{} is damaged in {}; what could not be read is a gap in the copy",
                                 trace.name(), format_count(result.source.damage_count, "place"))}});
  }
  if (!result.source.complete && !result.source.end_unknown) {
    print_warnings(
        {{WarningCode::unfinished,
          fmt::format(
              "{} is unfinished (still being written, cut off, or its recorder was killed); it holds {}",
              trace.name(), format_duration(result.source.end - result.source.begin))}});
  }
  print_message("kreel", fmt::format("wrote {} ({}) to {}", format_count(result.samples, "event"),
                                     format_size(result.bytes),
                                     *output_ == "-" ? "standard output" : printable(*output_)));
}

}  // namespace kreel::analyzer
