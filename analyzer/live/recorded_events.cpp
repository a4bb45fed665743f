#include "analyzer/live/recorded_events.h"

#include "format/base/strings.h"
#include "format/recording/selectors/filter_text.h"
#include "format/recording/selectors/selector.h"

namespace kreel::analyzer {
namespace {

// Joins the events' filters with ||. Returns no filter if any of the events has none.
std::string either_filter(const std::vector<const EventSelector*>& events) {
  std::vector<std::string> filters;
  for (const EventSelector* event : events) {
    if (event->filter.empty()) return "";
    filters.push_back("(" + event->filter + ")");
  }
  return join(filters, " || ");
}

Properties attributes_for_kernel(const Properties& attributes) {
  Properties kept;
  for (const char* name : {"stack", "max-stack", "freq", "period", "optional"}) {
    if (const auto value = attributes.get(name)) kept.set(name, *value);
  }
  return kept;
}

}  // namespace

std::string with_filter(std::string_view selector, std::string_view filter) {
  if (filter.empty()) return std::string(selector);
  std::vector<std::string> events;
  for (EventSelector& event : parse_selector(selector)) {
    event.filter = join_filters(event.filter, filter);
    events.push_back(to_string(event));
  }
  return join(events, ",");
}

std::vector<std::string> events_to_record(std::span<const std::string> selectors) {
  std::vector<EventSelector> events;
  for (const std::string& selector : selectors) {
    for (EventSelector& event : parse_selector(selector)) {
      if (!event.name.starts_with("kreel:")) events.push_back(std::move(event));
    }
  }
  std::vector<std::string> recorded;
  for (EventSelector event : events) {
    std::vector<const EventSelector*> same;
    for (const EventSelector& other : events) {
      if (other.name == event.name || other.matches(event.name)) same.push_back(&other);
    }
    if (same.size() > 1) {
      event.filter = either_filter(same);
      event.attributes = attributes_for_kernel(event.attributes);
    }
    recorded.push_back(to_string(event));
  }
  return recorded;
}

}  // namespace kreel::analyzer
