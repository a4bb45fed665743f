// Which of a trace's event types serve a script's subscriptions.
#pragma once

#include "analyzer/query/lua/subscription.h"
#include "analyzer/replay/replay.h"
#include "analyzer/results/warning.h"
#include "format/recording/selectors/filter.h"

namespace kreel::analyzer {

struct Feed {
  size_t subscription = 0;
  const EventType* type = nullptr;
  std::optional<Filter> filter;  // unset if the recorded events need no more filtering
};

struct Feeds {
  std::vector<Feed> all;
  // Warnings that the trace has less than the script asked for.
  Warnings warnings;
};

// Throws MissingEvents, or an Error with the script's line for a filter that does not fit its event.
Feeds find_feeds(const Replay& replay, std::span<const Subscription> subscriptions);

}  // namespace kreel::analyzer
