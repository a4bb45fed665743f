// Lists the top functions of a profile.
#include "analyzer/analyses/profile/profile_analysis.h"
#include "analyzer/analyses/profile/profile_tables.h"

namespace kreel::analyzer {
namespace {

class TopFunctions final : public ProfileAnalysis {
 public:
  TopFunctions() : ProfileAnalysis({.hides_waiting = true}) {}

  Report report(Replay& replay) override {
    const Profile result = profile(replay);
    Report report{.facts = profile_facts(result), .warnings = result.warnings};
    if (!result.busy_seconds.empty()) report.tables.push_back(busy_second_table(result));
    if (result.is_grouped) report.tables.push_back(group_table(result));
    report.tables.push_back(function_table(result));
    return report;
  }
};

}  // namespace

void add_profile_analysis(std::vector<AnalysisEntry>& all) {
  all.push_back({.name = "profile",
                 .summary = "The top functions by CPU time, off-CPU time, leaked bytes or any event",
                 .examples = "kreel profile trace.kreel\n"
                             "kreel profile --by cpu --min-busy 90 --exclude-user trace.kreel",
                 .preset = "profile",
                 .make = [] { return std::make_unique<TopFunctions>(); }});
}

}  // namespace kreel::analyzer
