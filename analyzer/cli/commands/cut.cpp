// Writes part of a trace as a trace.
#include "analyzer/rewrite/cut/cut.h"

#include <fmt/core.h>

#include "analyzer/cli/command.h"
#include "analyzer/cli/rewrite_options.h"
#include "analyzer/replay/open_trace.h"
#include "analyzer/rewrite/cut/fit.h"
#include "format/base/program.h"
#include "format/base/units.h"

namespace kreel {
namespace {

// Without --around: the middle of a range, its one given end, or else the newest events.
Time default_centre(TimeRange range) {
  const bool has_begin = range.begin != TimeRange{}.begin, has_end = range.end != TimeRange{}.end;
  if (has_begin && has_end) return range.begin + (range.end - range.begin) / 2;
  return has_begin ? range.begin : range.end;
}

int run(const Command& command, Arguments arguments) {
  RewriteOptions files;
  SelectionOptions selection;
  CutOptions wanted;
  std::optional<uint64_t> fit;
  std::optional<std::string> around;
  Options options;
  files.declare(options);
  options.value("-e,--event", "SELECTOR", "Only these events, filtered as the kernel would",
                collect(wanted.selectors));
  options.flag("--keep-context", "With --pid, --comm or --cpu: keep everybody's scheduler events and frees",
               wanted.keeps_context);
  options.value("--fit", "SIZE", "Keep as much time as fits in this size", store(fit, parse_size));
  options.value("--around", "TIME", "With --fit: the time to keep (default: the end, or by --from and --to)",
                store(around));
  selection.declare(options);
  if (!command.parse(options, arguments)) return 0;
  if (around && !fit) throw UsageError("--around needs --fit SIZE; to choose a range, use --from and --to");

  const TraceReader trace = open_trace_as_file(files.input());
  wanted.selection = selection.resolve(trace);
  if (wanted.keeps_context && wanted.selection == Selection{.range = wanted.selection.range})
    throw UsageError(
        "--keep-context needs --pid, --comm or --cpu; without them, everybody's events are kept");
  Cut cut(trace, std::move(wanted));
  if (fit) fit_cut(trace, cut, *fit, around ? parse_trace_time(trace, *around) : default_centre(cut.range()));
  files.save(trace, std::array<Rewrite*, 1>{&cut});
  if (fit) {
    const TraceStatus& status = trace.status();
    print_message("kreel", fmt::format("kept {} s to {} s of {}",
                                       format_seconds(elapsed(status.begin, cut.range().begin)),
                                       format_seconds(std::min(cut.range().end, status.end) - status.begin),
                                       format_duration(status.end - status.begin)));
  }
  return 0;
}

}  // namespace

void add_cut_command(std::vector<Command>& all) {
  all.push_back({.name = "cut",
                 .summary = "Write part of a trace as a smaller one, which knows what was cut",
                 .examples = "kreel cut --from 14:05:00 --to 14:05:30 -o incident.kreel trace.kreel\n"
                             "kreel cut --fit 25M --around 93s -o attachment.kreel trace.kreel",
                 .group = CommandGroup::share,
                 .run = run});
}

}  // namespace kreel
