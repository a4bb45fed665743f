#include "gui/session/named_analysis.h"

#include <algorithm>

namespace kreel::gui {

std::unique_ptr<Analysis> make_analysis(std::string_view name, const std::vector<std::string>& arguments) {
  const std::vector<AnalysisEntry> entries = all_analyses();
  const auto entry = std::ranges::find(entries, name, &AnalysisEntry::name);
  if (entry == entries.end()) throw UsageError("there is no analysis named " + std::string(name));
  std::unique_ptr<Analysis> analysis = entry->make();
  Options options;
  analysis->declare(options);
  options.parse({}, arguments);
  return analysis;
}

Report analyse(Analysis& analysis, const OpenTrace& trace, const Selection& selection,
               const timeline::Progress& progress, TimeRange read) {
  Replay replay(trace.reader, selection, trace.symbols);
  replay.read_options().range = read;
  replay.on_progress(progress);
  Report result;
  run_analysis(analysis, replay, std::nullopt, [&](Report report) { result = std::move(report); });
  return result;
}

}  // namespace kreel::gui
