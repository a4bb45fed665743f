// The tables that are worked out from events. docs/reference/sql.md describes their columns.
#pragma once

#include "analyzer/query/rows/row_table.h"

namespace kreel::analyzer {

RowTable make_task_table();
RowTable make_slice_table();
RowTable make_stack_table();
RowTable make_counter_table();
RowTable make_gap_table();

}  // namespace kreel::analyzer
