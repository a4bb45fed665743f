// An empty result must not read as a clean bill of health when it comes from a mistyped name or number.
#pragma once

#include "analyzer/replay/replay.h"
#include "analyzer/results/warning.h"

namespace kreel::analyzer {

// For a report that has no `thing` ("allocation"): warns if --pid, --comm or --cpu may be why.
void warn_of_empty_selection(const Replay& replay, std::string_view thing, Warnings& warnings);

// Finds out whether a check had anything to look at.
class Evidence {
 public:
  // The check's subscriptions are the replay's from number `first` on. Subscribes, and must not move.
  Evidence(Replay& replay, size_t first);
  Evidence(const Evidence&) = delete;
  Evidence& operator=(const Evidence&) = delete;

  // Nothing if it had. Otherwise why not, such as "none of its events matches --pid".
  std::optional<std::string> lack() const;

 private:
  const Replay& replay_;
  bool has_any_ = false;
  bool has_any_in_range_ = false;
  bool has_selected_ = false;
};

}  // namespace kreel::analyzer
