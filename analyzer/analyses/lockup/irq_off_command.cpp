#include "analyzer/analyses/lockup/lockup_analysis.h"

namespace kreel::analyzer {

void add_irq_off_analysis(std::vector<AnalysisEntry>& all) {
  all.push_back({.name = "irq-off",
                 .summary = "Periods in which a CPU had interrupts off",
                 .examples = "kreel-record --preset irq-off -a -d 10s\n"
                             "kreel irq-off --than 5ms trace.kreel",
                 .preset = "irq-off",
                 .make = [] { return std::make_unique<LockupAnalysis>(LockupDetector::Watch::interrupts); }});
}

}  // namespace kreel::analyzer
