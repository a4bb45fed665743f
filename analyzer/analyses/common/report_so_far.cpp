#include "analyzer/analyses/common/report_so_far.h"

namespace kreel::analyzer {

Report report_so_far(Analysis& analysis, Replay& replay) {
  Report report = analysis.report(replay);
  const Warnings warnings = replay.warnings();
  report.warnings.insert(report.warnings.begin(), warnings.begin(), warnings.end());
  report.origin = replay.origin();
  report.clock = replay.time_labels().clock;
  return report;
}

}  // namespace kreel::analyzer
