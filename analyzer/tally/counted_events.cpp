#include "analyzer/tally/counted_events.h"

#include <algorithm>

#include "format/events/selector.h"

namespace kreel {
namespace {

// Of the matches with one name, keeps those with the most merit.
template <typename Merit>
void keep_best(std::vector<EventMatch>& matches, const Merit& merit) {
  const std::vector<EventMatch> all = matches;
  std::erase_if(matches, [&](const EventMatch& match) {
    return std::ranges::any_of(all, [&](const EventMatch& other) {
      return other.type->name == match.type->name && merit(other) > merit(match);
    });
  });
}

void add_matches(const TraceInfo& info, const EventSelector& selector, std::vector<ChosenEvent>& events) {
  std::vector<EventMatch> matches = match_events(info, to_string(selector));
  keep_best(matches, [&](const EventMatch& match) {
    return std::tuple(match.type->filter == selector.filter, match.type->filter.empty(),
                      match.attributes == match.type->attributes);
  });
  const auto first = static_cast<ptrdiff_t>(events.size());
  for (EventMatch& match : matches) {
    const auto is_twin = [&](const ChosenEvent& other) {
      return other.type->name == match.type->name && other.type->filter == match.type->filter &&
             other.attributes == match.attributes;
    };
    if (std::none_of(events.begin() + first, events.end(), is_twin))
      events.push_back({std::move(match), selector.attributes, selector.filter});
  }
}

}  // namespace

std::vector<ChosenEvent> choose_events(const TraceInfo& info, const std::vector<std::string>& selectors) {
  std::vector<ChosenEvent> events;
  for (const std::string& text : selectors) {
    match_events(info, text);  // so that an error points into what the user typed
    for (const EventSelector& selector : parse_selector(text)) add_matches(info, selector, events);
  }
  for (const EventType& type : info.types) {
    if (selectors.empty() && type.is_sample()) events.push_back({{&type, Filter("", type), type.attributes}});
  }
  return events;
}

}  // namespace kreel
