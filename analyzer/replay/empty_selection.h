// Explains an empty result, so that a mistyped name or number is not mistaken for "nothing is wrong".
#pragma once

#include "analyzer/replay/replay.h"
#include "analyzer/results/warning.h"

namespace kreel::analyzer {

// For a report that has no `thing` ("allocation"): warns if the selected tasks or CPUs may be why.
void warn_of_empty_selection(const Replay& replay, std::string_view thing, Warnings& warnings);

// Finds out whether a check, such as one of `kreel diagnose`, received any selected event.
class CheckInput {
 public:
  // The check's types are Replay::subscriptions() from index `first` on. Subscribes, and must not move.
  CheckInput(Replay& replay, size_t first);
  CheckInput(const CheckInput&) = delete;
  CheckInput& operator=(const CheckInput&) = delete;

  // Why the check received nothing, such as "none of its events matches --pid". Empty if it did.
  std::optional<std::string> lack() const;
  // The preset whose events were to be recorded in bursts, if no burst came. A pipe shows that only at its
  // end.
  std::optional<std::string_view> unused_burst() const;
  // Says when the recorder had turned its events off.
  std::vector<std::string> omissions() const;

 private:
  const Replay& replay_;
  std::vector<const EventType*> types_;
  bool has_any_ = false;
  bool has_any_in_range_ = false;
  bool has_selected_ = false;
};

}  // namespace kreel::analyzer
