// Makes a command of each analysis.
#include "analyzer/cli/command.h"
#include "analyzer/cli/console.h"
#include "analyzer/cli/replay_options.h"
#include "format/base/units.h"

namespace kreel {
namespace {

constexpr uint64_t kRowsInText = 20;

Duration parse_interval(std::string_view text) {
  const Duration interval = parse_duration(text);
  if (interval <= Duration::zero()) throw UsageError("an interval must be longer than 0");
  return interval;
}

int run(const AnalysisEntry& entry, const Command& command, Arguments arguments) {
  const std::unique_ptr<Analysis> analysis = entry.make();
  ReplayOptions input;
  FormatOptions output;
  std::optional<Duration> interval;
  std::optional<uint64_t> top;
  Options options;
  analysis->declare(options);
  input.declare(options);
  output.declare(options);
  options.value("-i,--interval", "DURATION", "Report on each interval apart",
                store(interval, parse_interval));
  options.value("--top", "N", "Rows of each ranking; 0 for all (default: 20 in text, else all)",
                store(top, parse_count));
  if (!command.parse(options, arguments)) return 0;

  const uint64_t rows = top.value_or(output.format() == OutputFormat::text ? kRowsInText : 0);
  ReportPrinter printer(output.format(), input.path());
  OpenReplay open = input.open();
  ProgressLine progress(open.replay);
  run_analysis(*analysis, open.replay, interval, [&](Report report) {
    // What inspects a trace lists rather than ranks, so its tables are cut only on request.
    if (top && entry.group == CommandGroup::inspect) {
      for (Table& table : report.tables) table.is_ranked |= !table.is_map;
    }
    if (rows > 0) report.keep_top(rows);
    progress.clear();
    printer.print(report);
  });
  return 0;
}

}  // namespace

void add_analyses_command(std::vector<Command>& all) {
  for (const AnalysisEntry& entry : all_analyses()) {
    all.push_back(
        {entry.name, entry.aliases, entry.summary, entry.examples, entry.group,
         [entry](const Command& command, Arguments arguments) { return run(entry, command, arguments); }});
  }
}

}  // namespace kreel
