#include "analyzer/framework/empty_selection.h"

#include <fmt/core.h>

#include "format/base/strings.h"

namespace kreel {

void warn_of_empty_selection(const Replay& replay, std::string_view thing, Report& report) {
  const Selection& selection = replay.selection();
  std::vector<std::string> options;
  if (!selection.pids.empty()) options.emplace_back("--pid");
  if (!selection.comms.empty()) options.emplace_back("--comm");
  if (!selection.cpus.empty()) options.emplace_back("--cpu");
  // An empty interval is nothing unusual.
  if (options.empty() || replay.has_intervals()) return;
  report.warnings.push_back(fmt::format("no {} matches {}; 'kreel trace' shows each event's task and CPU",
                                        thing, join(options, " and ")));
}

}  // namespace kreel
