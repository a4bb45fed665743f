// The events that selectors choose for a table or an export.
#pragma once

#include <span>

#include "analyzer/replay/replay.h"
#include "format/recording/selectors/filter.h"

namespace kreel::analyzer {

struct ChosenType {
  const EventType* type = nullptr;
  std::vector<Filter> filters;  // an event must pass one, if there are any

  bool passes(const Event& event) const { return filters.empty() || passes_a_filter(event); }

  // Subscribes to the events that pass the filters and the selection. This must outlive the replay's run.
  template <typename Handler>
  void subscribe(Replay& replay, Handler handler) const {
    const auto on_event = [this, &selection = replay.selection(), handler](const Event& event) {
      if (selection.has(event) && passes(event)) handler(event);
    };
    replay.on(*type, on_event, Edges::include);
  }

 private:
  bool passes_a_filter(const Event& event) const;
};

// Each type once, in the trace's order. Without a selector, all samples. Throws UsageError.
std::vector<ChosenType> choose_types(const TraceInfo& info, std::span<const std::string> selectors = {});

}  // namespace kreel::analyzer
