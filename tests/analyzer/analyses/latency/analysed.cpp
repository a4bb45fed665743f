#include "analysed.h"

#include <algorithm>

#include "analyzer/analyses/common/analysis.h"
#include "analyzer/files/open/open_trace.h"
#include "analyzer/render/json_report.h"

namespace kreel::test {

using namespace analyzer;

const Json& Analysed::row(const std::string& name) const {
  for (const Json& row : json.at("rows")) {
    if (row.at("name") == name) return row;
  }
  throw Error("no row is named " + name + " in " + json.dump());
}

std::vector<Analysed> analyse_intervals(const std::string& name, const Arguments& arguments,
                                        const std::string& path, std::optional<Duration> interval) {
  const std::vector<AnalysisEntry> entries = all_analyses();
  const std::unique_ptr<Analysis> analysis = std::ranges::find(entries, name, &AnalysisEntry::name)->make();
  Options options;
  SelectionOptions selection;
  analysis->declare(options);
  selection.declare(options);
  options.parse({name}, arguments);
  const TraceReader trace = open_trace(path);
  Replay replay(trace, selection.resolve(trace));
  std::vector<Analysed> results;
  run_analysis(*analysis, replay, interval,
               [&](const Report& report) { results.push_back({report, Json::parse(to_json(report))}); });
  return results;
}

Analysed analyse(const std::string& name, const Arguments& options, const std::string& path) {
  return analyse_intervals(name, options, path, std::nullopt).at(0);
}

}  // namespace kreel::test
