#include "analyzer/analyses/common/by_name.h"

#include <algorithm>

#include "analyzer/render/json_report.h"
#include "format/base/strings.h"

namespace kreel::analyzer {
namespace {

std::unique_ptr<Analysis> make_analysis(std::string_view name) {
  for (const AnalysisEntry& entry : all_analyses()) {
    if (entry.name == name || std::ranges::count(entry.aliases, name) > 0) return entry.make();
  }
  throw UsageError("there is no analysis '" + std::string(name) + "'" + did_you_mean(name, analysis_names()));
}

}  // namespace

std::vector<std::string> analysis_names() {
  std::vector<std::string> names;
  for (AnalysisEntry& entry : all_analyses()) names.push_back(std::move(entry.name));
  std::ranges::sort(names);
  return names;
}

void parse_for_program(const Options& options, std::string_view command,
                       std::span<const std::string> arguments) {
  if (options.parse({.program = "kreel " + std::string(command)}, arguments))
    throw UsageError("--help and --version are for the command line");
}

std::string analyse_by_name(std::string_view name, std::span<const std::string> arguments,
                            const std::function<TraceReader()>& open, const std::function<void()>& poll) {
  const std::unique_ptr<Analysis> analysis = make_analysis(name);
  SelectionOptions selection;
  SymbolOptions symbols;
  Options options;
  analysis->declare(options);
  selection.declare(options);
  symbols.declare(options);
  parse_for_program(options, name, arguments);

  TraceReader trace = open();
  Replay replay(trace, selection.apply(trace), symbols);
  replay.on_progress([&](Time) {
    poll();
    return true;
  });
  std::string json;
  run_analysis(*analysis, replay, std::nullopt, [&](const Report& report) {
    if (!report.attachments.empty())
      throw UsageError("the library writes no file; leave out the option that names one");
    json = to_json(report);
  });
  return json;
}

}  // namespace kreel::analyzer
