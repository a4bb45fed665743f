// `kreel cut` writes part of a trace as a new trace.
#include "analyzer/files/cut/cut.h"

#include <fmt/core.h>

#include "analyzer/cli/command.h"
#include "analyzer/cli/console.h"
#include "analyzer/cli/rewrite_options.h"
#include "analyzer/files/cut/fit.h"
#include "analyzer/files/open/open_trace.h"
#include "analyzer/replay/trace_warnings.h"
#include "format/base/program.h"
#include "format/base/units.h"

namespace kreel::analyzer {
namespace {

// The centre for --fit without --around: the middle of the range, its only given end, or the trace's end.
Time default_centre(TimeRange range) {
  const bool has_begin = range.begin != TimeRange{}.begin, has_end = range.end != TimeRange{}.end;
  if (has_begin && has_end) return range.begin + (range.end - range.begin) / 2;
  return has_begin ? range.begin : range.end;
}

int run_cut(const Command& command, Arguments arguments) {
  RewriteOptions files;
  SelectionOptions selection;
  CutOptions wanted;
  std::optional<uint64_t> fit;
  std::optional<std::string> around;
  Options options;
  files.declare(options);
  options.value("-e,--event", "SELECTOR", "Keep only these events; the selector may have a filter",
                collect(wanted.selectors));
  options.flag("--keep-context",
               "With --pid, --comm, --cgroup or --cpu: still keep all scheduler events and frees",
               wanted.keeps_context);
  options.value("--fit", "SIZE", "Keep as much time as fits in this size", store(fit, parse_size));
  options.value("--around", "TIME", "With --fit: centre on this time (default: --from and --to, or the end)",
                store(around));
  selection.declare(options);
  if (!command.parse(options, arguments)) return 0;
  if (around && !fit) throw UsageError("--around needs --fit SIZE; to choose a range, use --from and --to");

  TraceReader trace = open_trace_as_file(files.input());
  wanted.selection = selection.apply(trace);
  if (wanted.keeps_context && wanted.selection.restricts_only_time())
    throw UsageError(
        "--keep-context needs --pid, --comm, --cgroup or --cpu; without them, the events of all tasks are "
        "kept");
  const TraceStatus& status = trace.status();
  const WallClock* clock =
      wanted.selection.is_by_clock || is_wall_time(around.value_or("")) ? &trace.info().wall_clock : nullptr;
  const auto centre = around ? std::optional(parse_trace_time(trace, *around)) : std::nullopt;
  if (centre && (*centre < status.begin || *centre > status.end))
    print_warnings({{WarningCode::empty_selection,
                     fmt::format("--around {} is outside the trace, so its nearer end is kept: {}", *around,
                                 describe_range(status, clock))}});
  Cut cut(trace, std::move(wanted));
  if (fit) fit_cut(trace, cut, *fit, centre.value_or(default_centre(cut.range())));
  files.save(trace, std::array<Rewrite*, 1>{&cut});
  if (fit) {
    const auto label = [&](Time time) {
      time = std::clamp(time, status.begin, status.end);
      return clock != nullptr ? format_time_of_day(*clock, time) : format_seconds(time - status.begin) + " s";
    };
    print_message("kreel", fmt::format("kept {} to {} of {}", label(cut.range().begin),
                                       label(cut.range().end), format_duration(status.end - status.begin)));
  }
  return 0;
}

}  // namespace

void add_cut_command(std::vector<Command>& all) {
  all.push_back({.name = "cut",
                 .summary = "Write part of a trace to a smaller file",
                 .examples = "kreel cut --from 14:05:00 --to 14:05:30 -o incident.kreel trace.kreel\n"
                             "kreel cut --from -10m -o bug.kreel /var/lib/kreel\n"
                             "kreel cut --fit 25M --around 93s -o attachment.kreel trace.kreel",
                 .group = CommandGroup::share,
                 .run = run_cut});
}

}  // namespace kreel::analyzer
