#pragma once

#include "analyzer/query/rows/row_table.h"
#include "format/model/trace_info.h"

namespace kreel::analyzer {

// `events`, the derived tables, and one for each name of an event. That is called "sched_switch", or
// "sched_sched_switch" if the short name is not its alone, and its alias is "sched:sched_switch". A
// type that only repeats another's events has a table apart, "sched_switch_2".
std::vector<RowTable> trace_tables(const TraceInfo& info);

// Every name and alias.
std::vector<std::string> names_of(std::span<const RowTable> tables);

// By its name or alias, whatever the case. Throws UsageError.
const RowTable& find_table(std::span<const RowTable> tables, std::string_view name);

}  // namespace kreel::analyzer
