// Writes a trace in another tool's format.
#include <unistd.h>

#include <algorithm>

#include "analyzer/analyses/profile/profile_analysis.h"
#include "analyzer/cli/command.h"
#include "analyzer/cli/console.h"
#include "analyzer/files/export/pprof_export.h"
#include "analyzer/files/export/row_export.h"
#include "analyzer/files/open/open_trace.h"
#include "analyzer/files/perfetto/perfetto_export.h"
#include "analyzer/query/rows/event_table.h"
#include "analyzer/query/rows/trace_tables.h"
#include "format/base/strings.h"

namespace kreel::analyzer {
namespace {

enum class Format : uint8_t { perfetto, pprof, folded, jsonl, csv };

Format parse_format(std::string_view text) {
  const std::vector<std::string> names{"perfetto", "pprof", "folded", "jsonl", "csv"};
  const auto found = std::ranges::find(names, text);
  if (found == names.end())
    throw UsageError("expected one of " + join(names, ", ") + did_you_mean(text, names));
  return static_cast<Format>(found - names.begin());
}

// Computes the same profile as `kreel flame`, and keeps it for the export.
class Weighing final : public ProfileAnalysis {
 public:
  Weighing() : ProfileAnalysis({.grouping = Grouping::comm}) {}

  Report report(Replay& replay) override {
    result = profile(replay);
    return {.warnings = result.warnings};
  }

  Profile result;
};

struct Request {
  std::optional<Format> format;
  std::optional<std::string> path;
  std::optional<std::string> table;
  bool without_stacks = false;
  Weighing weighing;

  bool is_of_stacks() const { return format == Format::pprof || format == Format::folded; }

  void check() const {
    if (!format) throw UsageError("name the format with --format perfetto|pprof|folded|jsonl|csv");
    if (!path) throw UsageError("name the file to write with -o OUT, or -o - for standard output");
    if (!is_of_stacks() && weighing.has_weighing_options())
      throw UsageError("the options that weigh stacks, such as --off-cpu and --by, are for pprof and folded");
    if (is_of_stacks() && without_stacks) throw UsageError("--no-stacks leaves nothing for pprof or folded");
    if (table && format != Format::jsonl && format != Format::csv)
      throw UsageError("--table is for jsonl and csv");
    if (table && table != "events" && !weighing.selectors().empty())
      throw UsageError("-e chooses events, so it does not go with --table " + *table);
    if (format <= Format::pprof && path == "-" && ::isatty(STDOUT_FILENO) != 0)
      throw UsageError("this format is not text; name a file with -o, or pipe it to another program");
  }

  RowTable choose_table(const TraceInfo& info) const {
    if (table && table != "events") return find_table(trace_tables(info), *table);
    std::vector<ChosenType> types = choose_types(info, weighing.selectors());
    try {
      return make_event_table(std::move(types), table ? FieldLayout::json : FieldLayout::columns);
    } catch (const Error& error) {
      throw Error(std::string(error.what()) + "; choose fewer with -e, or give --table events");
    }
  }
};

Warnings write(Request& request, Replay& replay, const OutputFile& file) {
  if (request.format == Format::perfetto)
    return export_perfetto(replay, request.weighing.selectors(), !request.without_stacks, file);
  if (!request.is_of_stacks()) {
    return export_rows(replay, request.choose_table(replay.info()),
                       request.format == Format::csv ? OutputFormat::csv : OutputFormat::json,
                       !request.without_stacks, file);
  }
  Warnings warnings;
  run_analysis(request.weighing, replay, std::nullopt,
               [&](Report report) { warnings = std::move(report.warnings); });
  const Profile& profile = request.weighing.result;
  request.format == Format::pprof ? export_pprof(replay, profile, warnings, file)
                                  : file.write(to_folded(profile.tree));
  return warnings;
}

int run_export(const Command& command, Arguments arguments) {
  Request request;
  std::vector<std::string> inputs;
  SelectionOptions selection;
  SymbolOptions symbols;
  Options options;
  options.value("--format", "FORMAT", "perfetto, pprof, folded, jsonl or csv",
                store(request.format, parse_format));
  options.value("-o,--output", "OUT", "The file to write, or - for standard output", store(request.path));
  options.value("--table", "NAME", "For jsonl and csv: events, tasks, slices, stacks, counters or gaps",
                store(request.table));
  options.flag("--no-stacks", "Leave stacks out", request.without_stacks);
  options.group("Options for pprof and folded (-e applies to every format)");
  request.weighing.declare(options);
  declare_files(options, inputs);
  selection.declare(options);
  symbols.declare(options);
  if (!command.parse(options, arguments)) return 0;
  request.check();

  TraceReader trace = open_trace(inputs);
  Replay replay(trace, selection.apply(trace), symbols);
  OutputFile file(*request.path, inputs.front(), 0666);
  ProgressLine progress(replay);
  const Warnings warnings = write(request, replay, file);
  file.commit();
  progress.clear();
  print_warnings(warnings);
  return 0;
}

}  // namespace

void add_export_command(std::vector<Command>& all) {
  all.push_back({.name = "export",
                 .summary = "Write a trace for Perfetto, pprof, flame graph tools or a database",
                 .examples = "kreel export --format perfetto -o trace.pftrace trace.kreel\n"
                             "kreel export --format pprof --off-cpu -o blocked.pb.gz trace.kreel\n"
                             "kreel export --format csv -e 'block:*' -o block.csv trace.kreel",
                 .group = CommandGroup::share,
                 .run = run_export});
}

}  // namespace kreel::analyzer
