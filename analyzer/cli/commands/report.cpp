// Writes one HTML page about a trace.
#include "analyzer/cli/command.h"
#include "analyzer/cli/console.h"
#include "analyzer/cli/live_options.h"
#include "analyzer/files/report/report_page.h"
#include "analyzer/render/output_file.h"

namespace kreel::analyzer {
namespace {

int run_report(const Command& command, Arguments arguments) {
  std::optional<std::string> path;
  LiveOptions input(arguments);
  Options options;
  options.value("-o,--output", "OUT", "The HTML page to write, or - for standard output", store(path));
  input.declare(options);
  if (!input.parse(command, options)) return 0;
  if (!path) throw UsageError("name the page to write with -o OUT.html");

  LiveReplay open(input);
  OutputFile file(*path, input.path(), 0666);
  ReportPage page(open.replay());
  ProgressLine progress(open.replay());
  open.replay().run();
  file.write(page.draw());
  file.commit();
  progress.clear();
  print_warnings(open.replay().warnings());
  return open.finish();
}

}  // namespace

void add_report_command(std::vector<Command>& all) {
  all.push_back({.name = "report",
                 .summary = "Write an offline HTML page of findings, flame graphs, heat maps and counters",
                 .examples = "kreel report -o report.html trace.kreel",
                 .group = CommandGroup::share,
                 .run = run_report});
}

}  // namespace kreel::analyzer
