// `kreel repair` writes the readable parts of a trace as a finished trace. Unreadable parts become gaps.
#include "analyzer/cli/command.h"
#include "analyzer/cli/rewrite_options.h"
#include "analyzer/files/open/open_trace.h"
#include "analyzer/replay/history.h"

namespace kreel::analyzer {
namespace {

class Repair final : public Rewrite {
 public:
  explicit Repair(const TraceStatus& source) : was_finished_(source.complete) {}

  void start(CopyPlan& plan) override {
    plan.complete = true;
    plan.info.settings.set(history::kRepaired, "1");
    if (!was_finished_) plan.info.settings.set(history::kWasUnfinished, "1");
  }

 private:
  bool was_finished_;
};

int run_repair(const Command& command, Arguments arguments) {
  RewriteOptions files;
  Options options;
  files.declare(options);
  if (!command.parse(options, arguments)) return 0;

  const TraceReader trace = open_trace_as_file(files.input());
  Repair repair(trace.status());
  files.save(trace, std::array<Rewrite*, 1>{&repair});
  return 0;
}

}  // namespace

void add_repair_command(std::vector<Command>& all) {
  all.push_back({.name = "repair",
                 .summary = "Write a clean copy of a damaged or unfinished trace",
                 .examples = "kreel repair -o clean.kreel crashed.kreel",
                 .group = CommandGroup::share,
                 .run = run_repair});
}

}  // namespace kreel::analyzer
