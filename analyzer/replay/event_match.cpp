#include "analyzer/replay/event_match.h"

#include "analyzer/replay/import_warnings.h"
#include "format/recording/selectors/selector.h"

namespace kreel::analyzer {

std::vector<EventMatch> match_events(const TraceInfo& info, std::string_view selector) {
  std::vector<EventMatch> matches;
  for (const EventSelector& event : parse_selector(selector)) {
    const size_t before = matches.size();
    for (const EventType& type : info.types) {
      // "*" matches only samples. A note must be named with "kreel:".
      if (!event.matches(type.name) || (!type.is_sample() && !event.name.starts_with("kreel:"))) continue;
      check_selector(event, type);
      matches.push_back({&type, Filter(event.filter, type), type.attributes});
      matches.back().attributes.set_all(event.attributes);
    }
    if (matches.size() == before && !event.attributes.has("optional")) {
      std::vector<std::string> names;
      for (const EventType& type : info.types) names.push_back(type.name);
      throw UsageError(std::string(unknown_event(event, names).what()) + "\n" +
                       perf_data::missing_formats_advice(info.settings) +
                       "'kreel info' lists the events in this trace; to record this one: kreel-record -e '" +
                       event.name + "'");
    }
  }
  return matches;
}

}  // namespace kreel::analyzer
