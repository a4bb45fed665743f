#include "analyzer/analyses/top/counted_events.h"

#include <algorithm>
#include <array>

#include "analyzer/replay/partial_recording.h"
#include "format/base/error.h"
#include "format/recording/selectors/bpf_filter.h"
#include "format/recording/selectors/filter_text.h"
#include "format/recording/selectors/selector.h"

namespace kreel::analyzer {
namespace {

// Among matches with the same event name, keeps those with the highest `merit`.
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

bool asks_for_own_figures(const EventType& type) {
  constexpr std::array kAttributes{"alias", "key", "comm", "top-by", "top-add", "delay", "num"};
  return std::ranges::any_of(kAttributes, [&](const char* name) { return type.attributes.has(name); });
}

// Whether `other` includes every event of `type` that passes `other`'s filter. This holds only for
// tracepoints: probes with one name may be in different files, and two counters take different samples.
bool sees_as_much(const EventType& other, const EventType& type) {
  if (&other == &type) return true;
  return other.name == type.name && type.source == EventSource::tracepoint && !is_thinned(other) &&
         !is_bpf_filtered(other) && other.whole_machine >= type.whole_machine;
}

}  // namespace

std::vector<ChosenEvent> choose_events(const TraceInfo& info, const std::vector<std::string>& selectors) {
  std::vector<ChosenEvent> events;
  for (const std::string& text : selectors) {
    match_events(info, text);  // so that an error points into what the user typed
    for (const EventSelector& selector : parse_selector(text)) add_matches(info, selector, events);
  }
  for (const EventType& type : info.types) {
    if (!selectors.empty() || !type.is_sample()) continue;
    if (asks_for_own_figures(type) || !is_repeat(info, type))
      events.push_back({{&type, Filter("", type), type.attributes}});
  }
  return events;
}

std::vector<Filter> counted_elsewhere(const std::vector<ChosenEvent>& events, size_t chosen) {
  const ChosenEvent& event = events[chosen];
  std::vector<Filter> filters;
  for (size_t i = 0; i < events.size(); ++i) {
    const ChosenEvent& other = events[i];
    if (i == chosen || !sees_as_much(*other.type, *event.type)) continue;
    // If each of the two includes the other, the earlier one counts the event.
    if (i > chosen && sees_as_much(*event.type, *other.type)) continue;
    if (other.attributes.get("key") != event.attributes.get("key")) continue;
    try {
      const std::string recorded = other.type == event.type ? "" : other.type->filter;
      filters.emplace_back(join_filters(recorded, other.typed_filter), *event.type);
    } catch (const Error&) {
      continue;  // a stored filter that cannot be applied at replay proves no overlap
    }
  }
  return filters;
}

}  // namespace kreel::analyzer
