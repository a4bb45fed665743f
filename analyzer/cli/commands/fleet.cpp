// `kreel fleet` diagnoses many traces, and groups their findings by cause.
#include "analyzer/cli/command.h"
#include "analyzer/cli/console.h"
#include "analyzer/files/fleet/fleet_page.h"
#include "analyzer/files/fleet/fleet_scan.h"
#include "analyzer/files/open/open_trace.h"
#include "analyzer/render/output_file.h"
#include "format/base/units.h"

namespace kreel::analyzer {
namespace {

int run_fleet(const Command& command, Arguments arguments) {
  std::vector<std::string> paths;
  std::optional<std::string> page;
  FleetOptions wanted;
  VerdictOptions output;
  Options options;
  options.argument("PATH...", "Traces, and folders to search for files named *.kreel", collect(paths));
  wanted.declare(options);
  output.declare(options, "cause");
  options.value("--html", "OUT.html", "Also write an HTML page", store(page));
  if (!command.parse(options, arguments)) return 0;
  // Find out before the long work whether the page can be written.
  if (page && has_trace_name(std::filesystem::path(*page).filename().native()))
    throw UsageError("--html " + *page + " is named like a trace; name another file for the page");
  for (const std::string& path : paths) {
    refuse_to_replace("-", path);
    if (page) refuse_to_replace(*page, path);
  }
  if (std::error_code ignored; page && !std::filesystem::is_other(*page, ignored))
    const OutputFile trial(*page, "");

  ReportPrinter printer(output.format(), paths.front());
  ProgressLine progress;
  const Fleet fleet =
      wanted.scan(paths, [&](uint64_t done) { progress.show("read " + format_count(done, "trace")); });
  progress.clear();
  Report report = fleet.report();
  output.shorten(report);
  if (page) report.attachments.push_back({*page, draw_fleet_page(fleet)});
  printer.print(report);
  return output.status_for(fleet.groups());
}

}  // namespace

void add_fleet_command(std::vector<Command>& all) {
  all.push_back({.name = "fleet",
                 .summary = "Diagnose the traces of many hosts, and group the findings by cause",
                 .examples = "kreel fleet traces/\nkreel fleet --from -1h --html fleet.html traces/",
                 .run = run_fleet});
}

}  // namespace kreel::analyzer
