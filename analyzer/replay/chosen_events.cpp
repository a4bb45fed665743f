#include "analyzer/replay/chosen_events.h"

#include <algorithm>

#include "analyzer/replay/event_match.h"

namespace kreel::analyzer {

bool ChosenType::passes_a_filter(const Event& event) const {
  return std::ranges::any_of(filters, [&](const Filter& filter) { return filter.matches(event); });
}

std::vector<ChosenType> choose_types(const TraceInfo& info, std::span<const std::string> selectors) {
  std::vector<ChosenType> chosen;
  for (const EventType& type : info.types) chosen.push_back({&type});
  for (const std::string& selector : selectors) {
    for (EventMatch& match : match_events(info, selector))
      chosen[raw(match.type->id)].filters.push_back(std::move(match.filter));
  }
  std::erase_if(chosen, [&](const ChosenType& one) {
    return selectors.empty() ? !one.type->is_sample() : one.filters.empty();
  });
  return chosen;
}

}  // namespace kreel::analyzer
