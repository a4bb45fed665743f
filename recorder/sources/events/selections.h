// Reduces the requested selections to a list of distinct events.
#pragma once

#include "recorder/machine/tracefs.h"
#include "recorder/sources/events/event_options.h"

namespace kreel::recorder {

// One selection for each event that a glob matches. Throws for a name that this machine does not have,
// unless it is `optional`.
std::vector<Selection> expand_selections(const std::vector<Selection>& selections, Tracefs& tracefs);

// Selections that would record the same samples become one, with the attributes of both, the wider scope and
// the higher frequency. Another filter, or two values for one attribute, keep them apart.
std::vector<Selection> merge_selections(const std::vector<Selection>& selections);

std::optional<uint64_t> count_attribute(const EventSelector& selector, std::string_view name);

}  // namespace kreel::recorder
