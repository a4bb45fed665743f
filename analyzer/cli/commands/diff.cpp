// `kreel diff` says what changed between two traces.
#include "analyzer/analyses/diff/diff.h"

#include "analyzer/cli/command.h"
#include "analyzer/cli/console.h"
#include "analyzer/files/open/open_trace.h"
#include "analyzer/render/flame_svg.h"
#include "analyzer/render/markdown.h"

namespace kreel::analyzer {
namespace {

int run_diff(const Command& command, Arguments arguments) {
  std::string before_path;
  std::optional<std::string> after_path, flame;
  bool as_markdown = false;
  DiffOptions wanted;
  VerdictOptions output;
  Options options;
  options.argument("BEFORE", "A trace, or a folder of traces", store(before_path));
  options.argument("[AFTER]", "Another, unless --before and --after name two parts of BEFORE",
                   store(after_path));
  wanted.declare(options);
  output.declare(options, "change");
  options.flag("--markdown", "Print Markdown, ready to paste into a ticket", as_markdown);
  options.value("--flame", "OUT.svg", "Also draw a flame graph, coloured by what changed", store(flame));
  if (!command.parse(options, arguments)) return 0;
  if (before_path == "-" && after_path == "-") throw UsageError("only one trace can come on standard input");
  if (as_markdown && flame == "-") throw UsageError("--markdown and '--flame -' both need standard output");

  ReportPrinter printer(output.format(), before_path);
  const TraceReader before = open_trace_as_file(before_path);
  const auto after = after_path ? std::optional(open_trace_as_file(*after_path)) : std::nullopt;
  const Diff diff = wanted.compare(before, after ? &*after : nullptr);
  Report report = diff.report();
  output.shorten(report);
  if (as_markdown) report.attachments.push_back({"-", to_markdown(report)});
  if (flame) report.attachments.push_back({*flame, draw_flame_file(diff.profile(), report.warnings)});
  printer.print(report);
  return output.status_for(diff.changes.changes);
}

}  // namespace

void add_diff_command(std::vector<Command>& all) {
  all.push_back({.name = "diff",
                 .summary = "Compare two traces, or two parts of one, and rank what changed",
                 .examples = "kreel diff yesterday.kreel today.kreel\n"
                             "kreel diff --before 13:00..+10m --after -10m.. /var/lib/kreel\n"
                             "kreel diff --fail-on warning --flame change.svg main.kreel branch.kreel",
                 .run = run_diff});
}

}  // namespace kreel::analyzer
