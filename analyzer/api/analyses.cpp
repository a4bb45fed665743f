#include <kreel/analyses.h>

#include <algorithm>

#include "analyzer/analyses/common/analysis.h"
#include "analyzer/api/access.h"
#include "analyzer/render/json_report.h"
#include "format/base/strings.h"

namespace kreel::v1 {
namespace {

std::unique_ptr<analyzer::Analysis> make_analysis(std::string_view name) {
  for (const analyzer::AnalysisEntry& entry : analyzer::all_analyses()) {
    if (entry.name == name || std::ranges::count(entry.aliases, name) > 0) return entry.make();
  }
  throw Error("there is no analysis '" + std::string(name) + "'" + did_you_mean(name, analysis_names()));
}

}  // namespace

std::vector<std::string> analysis_names() {
  std::vector<std::string> names;
  for (analyzer::AnalysisEntry& entry : analyzer::all_analyses()) names.push_back(std::move(entry.name));
  std::ranges::sort(names);
  return names;
}

std::string analyse_to_json(const Trace& trace, std::string_view name,
                            const std::vector<std::string>& arguments) {
  return with_public_errors([&] {
    const std::unique_ptr<analyzer::Analysis> analysis = make_analysis(name);
    analyzer::SelectionOptions selection;
    analyzer::SymbolOptions symbols;
    Options options;
    analysis->declare(options);
    selection.declare(options);
    symbols.declare(options);
    if (options.parse({.program = "kreel " + std::string(name)}, arguments))
      throw Error("--help and --version are for the command line");

    const TraceReader& reader = Access::reader_for_a_pass(trace);
    analyzer::Replay replay(reader, selection.resolve(reader), symbols);
    std::string json;
    run_analysis(*analysis, replay, std::nullopt, [&](const analyzer::Report& report) {
      if (!report.attachments.empty())
        throw Error("the library writes no file; leave out the option that names one");
      json = to_json(report);
    });
    return json;
  });
}

}  // namespace kreel::v1
