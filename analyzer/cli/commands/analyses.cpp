// Registers a command for each analysis.
#include <algorithm>

#include "analyzer/analyses/common/report_so_far.h"
#include "analyzer/cli/alert_watch.h"
#include "analyzer/cli/live_options.h"
#include "analyzer/cli/screen.h"
#include "format/base/units.h"

namespace kreel::analyzer {
namespace {

constexpr uint64_t kRowsOnScreen = 500;
constexpr Duration kRedrawEvery = std::chrono::seconds(1);

Duration parse_interval(std::string_view text) {
  const Duration interval = parse_duration_or_ms(text);
  if (interval <= Duration::zero()) throw UsageError("an interval must be longer than 0");
  return interval;
}

bool shows_a_ranking(const Report& report, OutputFormat format) {
  const bool is_text = format == OutputFormat::text;
  if (std::ranges::count(report.attachments, "-", &Attachment::path) > 0) return false;
  if (is_text && !report.prose.empty()) return false;
  return std::ranges::any_of(
      report.tables, [&](const Table& table) { return table.is_ranked && (is_text || !table.key.empty()); });
}

class AnalysisRun {
 public:
  AnalysisRun(const AnalysisEntry& entry, Arguments arguments)
      : entry_(entry), analysis_(entry.make()), input_(arguments) {
    analysis_->declare(options_);
    input_.declare(options_);
    snapshots_.declare(options_);
    output_.declare(options_);
    options_.value("-i,--interval", "DURATION", "Print a separate report for each interval",
                   store(interval_, parse_interval));
    options_.value("--top", "N", "Rows in each ranked table; 0 for all (default: 20 in text, else all)",
                   store(top_, parse_count));
  }

  int run(const Command& command) {
    if (!input_.parse(command, options_)) return 0;
    if (snapshots_.is_on && !analysis_->announces()) {
      throw UsageError(
          "--snapshot needs a cause: a lockup, or an outlier of a latency analysis, chosen with --than");
    }
    snapshots_.check();
    ReportPrinter printer(output_.format(), input_.path());
    RecordingNeeds needs{.preset = entry_.preset};
    analysis_->adjust(needs);
    LiveReplay open(input_, needs);

    if (snapshots_.is_on && open.replay().trace().joined() != nullptr)
      throw UsageError("--snapshot takes one file; 'kreel cut' saves a part of a folder");
    std::optional<AlertWatch> alerts;
    if (snapshots_.is_on || !open.replay().trace().is_file())
      alerts.emplace(*analysis_, open.replay(), snapshots_, printer);
    alerts ? watch(open.replay(), printer, *alerts) : replay_file(open.replay(), printer);
    const bool has_saved_all = !alerts || alerts->finish();
    const int status = open.finish();
    if (status != 0) return status;
    return has_saved_all ? analysis_->exit_status() : 1;
  }

 private:
  void replay_file(Replay& replay, ReportPrinter& printer) {
    ProgressLine progress(replay);
    run_analysis(*analysis_, replay, interval_, [&](Report report) {
      progress.clear();
      printer.print(shortened(std::move(report), kRowsInText));
    });
  }

  void watch(Replay& replay, ReportPrinter& printer, AlertWatch& alerts) {
    const bool redraws =
        entry_.redraws && output_.format() == OutputFormat::text && !replay.trace().is_file() && can_redraw();
    Time next_redraw = replay.origin() + kRedrawEvery;
    replay.on_progress([&](Time time) {
      alerts.reach(time);
      if (redraws && !interval_ && time >= next_redraw) {
        printer.redraw(shortened(report_so_far(*analysis_, replay), kRowsOnScreen));
        next_redraw = time + kRedrawEvery;
      }
      return true;
    });
    run_analysis(*analysis_, replay, interval_, [&](Report report) {
      const bool is_last = !report.interval || !replay.status().end_unknown ||
                           report.interval->end >= replay.selection().range.end;
      redraws && !is_last ? printer.redraw(shortened(std::move(report), kRowsOnScreen))
                          : printer.print(shortened(std::move(report), kRowsInText));
    });
  }

  Report shortened(Report report, uint64_t rows_in_text) const {
    // Commands that inspect a trace print lists, not rankings, so their tables are cut only with --top.
    if (top_ && entry_.group == CommandGroup::inspect) {
      for (Table& table : report.tables) table.is_ranked |= !table.is_map;
    }
    const uint64_t rows = top_.value_or(output_.format() == OutputFormat::text ? rows_in_text : 0);
    if (rows > 0) report.keep_top(rows);
    if (top_ > 0U && !shows_a_ranking(report, output_.format()))
      report.warnings.push_back({WarningCode::unused_option,
                                 "--top does not apply, as this output has no table that ranks its rows"});
    return report;
  }

  const AnalysisEntry& entry_;
  const std::unique_ptr<Analysis> analysis_;
  Options options_;
  LiveOptions input_;
  SnapshotOptions snapshots_;
  FormatOptions output_;
  std::optional<Duration> interval_;
  std::optional<uint64_t> top_;
};

}  // namespace

void add_analyses_command(std::vector<Command>& all) {
  for (const AnalysisEntry& entry : all_analyses()) {
    all.push_back({entry.name, entry.aliases, entry.summary, entry.examples, entry.group,
                   [entry](const Command& command, Arguments arguments) {
                     return AnalysisRun(entry, arguments).run(command);
                   }});
  }
}

}  // namespace kreel::analyzer
