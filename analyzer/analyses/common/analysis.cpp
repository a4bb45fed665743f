#include "analyzer/analyses/common/analysis.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "analyzer/analyses/common/report_so_far.h"
#include "analyzer/models/titles/titles.h"
#include "format/base/units.h"

namespace kreel::analyzer {
namespace {

// A tiny file can claim any duration, so limit the reports. For a pipe, `ahead` covers only what has arrived.
void refuse_endless_reports(Duration ahead, Duration interval) {
  constexpr int64_t kMostIntervals = 10'000'000;
  if (ahead / interval <= kMostIntervals) return;
  throw UsageError(
      fmt::format("-i {} over {} exceeds the limit of {} reports; give a longer interval, or --from and --to",
                  format_duration(interval), format_duration(ahead), format_count(kMostIntervals)));
}

}  // namespace

void run_analysis(Analysis& analysis, Replay& replay, std::optional<Duration> interval,
                  const std::function<void(Report)>& on_report) {
  const TimeRange selected = replay.selection().range;
  Time interval_begin = std::max(selected.begin, replay.origin());
  const auto report_until = [&](Time end) {
    Report report = report_so_far(analysis, replay);
    if (interval) report.interval = {std::exchange(interval_begin, end), end};
    on_report(std::move(report));
  };

  if (interval) {
    replay.every(*interval, interval_begin + *interval, [&](Time time) {
      // Report the last interval after the replay ends, because later events may still complete its pairs.
      if (time >= selected.end || (replay.status().complete && time >= replay.status().end)) return;
      refuse_endless_reports(std::min(selected.end, replay.status().end) - time, *interval);
      report_until(time);
      analysis.next_interval();
    });
  }
  replay.model<Titles>();
  analysis.start(replay);
  if (analysis.needs_only_selected_time()) replay.read_options().range = selected;
  replay.run();
  report_until(std::max(interval_begin, std::min(selected.end, replay.status().end)));
}

}  // namespace kreel::analyzer
