// From the selectors that a replay will use to those that record their events.
#pragma once

#include <span>
#include <string>
#include <vector>

namespace kreel::analyzer {

// The selector with `filter` added to each of its events. Throws UsageError.
std::string with_filter(std::string_view selector, std::string_view filter);

// One selector for each event. An event that is named twice, with other filters or attributes, would be
// recorded twice and a replay would find both; so each gets the filters of all. Throws UsageError.
std::vector<std::string> events_to_record(std::span<const std::string> selectors);

}  // namespace kreel::analyzer
