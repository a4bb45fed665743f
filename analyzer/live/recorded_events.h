// Converts the selectors that a replay will use into selectors for the recorder.
#pragma once

#include <span>
#include <string>
#include <vector>

namespace kreel::analyzer {

// The selector with `filter` added to each of its events. Throws UsageError.
std::string with_filter(std::string_view selector, std::string_view filter);

// Returns one selector for each event. An event named twice with different filters or attributes would be
// recorded twice and replayed twice, so each copy gets the OR of all the filters. Throws UsageError.
std::vector<std::string> events_to_record(std::span<const std::string> selectors);

}  // namespace kreel::analyzer
