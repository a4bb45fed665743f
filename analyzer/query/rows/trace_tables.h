#pragma once

#include "analyzer/query/rows/row_table.h"
#include "format/model/trace_info.h"

namespace kreel::analyzer {

// Returns `events`, the derived tables, and a table for each event name. Such a table is called
// "sched_switch", or "sched_sched_switch" if the short name is ambiguous, and has the alias
// "sched:sched_switch". A type that only repeats another's events gets a separate table, "sched_switch_2".
std::vector<RowTable> trace_tables(const TraceInfo& info);

// Every name and alias.
std::vector<std::string> names_of(std::span<const RowTable> tables);

// Finds a table by name or alias, ignoring case. Throws UsageError.
const RowTable& find_table(std::span<const RowTable> tables, std::string_view name);

}  // namespace kreel::analyzer
