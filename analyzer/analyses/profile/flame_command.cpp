// Shows a profile as a flame graph, or as folded stacks for other tools.
#include "analyzer/analyses/profile/profile_analysis.h"
#include "analyzer/analyses/profile/profile_tables.h"
#include "analyzer/render/flame_svg.h"

namespace kreel::analyzer {
namespace {

constexpr size_t kMostStacks = 10'000;

class Flame final : public ProfileAnalysis {
 public:
  Flame() : ProfileAnalysis({.grouping = Grouping::comm}) {}

  void declare(Options& options) override {
    options.value("-o,--output", "OUT", "The file for the SVG, or for the --folded stacks", store(path_));
    options.flag("--folded", "Print folded stacks, the input format of flame graph tools", is_folded_);
    options.flag("--reverse", "Reverse the stacks, so that the innermost function is the root", is_reversed_);
    ProfileAnalysis::declare(options);
  }

  Report report(Replay& replay) override {
    Profile result = profile(replay);
    if (is_reversed_) result.tree = result.tree.reversed();
    Report report{.facts = profile_facts(result), .warnings = result.warnings};
    if (is_folded_) {
      report.attachments.push_back({path_.value_or("-"), to_folded(result.tree)});
    } else if (path_) {
      // Put the warnings in the SVG too, because its readers will not see the terminal.
      Warnings warnings = replay.warnings();
      warnings.insert(warnings.end(), result.warnings.begin(), result.warnings.end());
      report.attachments.push_back({*path_, draw_flame_file(result, warnings)});
    } else {
      report.tables.push_back(stack_table(result, kMostStacks));
      if (report.tables.back().rows.size() == kMostStacks)
        report.warnings.push_back({WarningCode::list_cut,
                                   "only the top stacks are listed; --folded prints all, and -o draws them"});
    }
    if (replay.has_intervals() && path_.value_or("-") != "-")
      report.warnings.push_back(
          {WarningCode::left_out, "with -i, " + *path_ + " holds only the latest interval"});
    return report;
  }

 private:
  std::optional<std::string> path_;
  bool is_folded_ = false;
  bool is_reversed_ = false;
};

}  // namespace

void add_flame_analysis(std::vector<AnalysisEntry>& all) {
  all.push_back({.name = "flame",
                 .summary = "A flame graph of on-CPU or off-CPU time, leaks, or any event",
                 .examples = "kreel flame -o cpu.svg trace.kreel\n"
                             "kreel flame --off-cpu --state D -o blocked.svg trace.kreel\n"
                             "kreel flame -e kmem:kmalloc --weight bytes_alloc --folded trace.kreel",
                 .preset = "profile",
                 .make = [] { return std::make_unique<Flame>(); }});
}

}  // namespace kreel::analyzer
