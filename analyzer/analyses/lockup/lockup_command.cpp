#include "analyzer/analyses/lockup/lockup_analysis.h"

namespace kreel::analyzer {

void add_lockup_analysis(std::vector<AnalysisEntry>& all) {
  all.push_back({.name = "lockup",
                 .aliases = {"watchdog"},
                 .summary = "Soft and hard lockups, periods with interrupts off, and hung tasks",
                 .examples = "kreel-record --preset lockup -a\n"
                             "kreel lockup trace.kreel\n"
                             "kreel lockup --kind hung-task --than 200ms trace.kreel",
                 .preset = "lockup",
                 .diagnoses = true,
                 .make = [] { return std::make_unique<LockupAnalysis>(LockupDetector::Watch::everything); }});
}

}  // namespace kreel::analyzer
