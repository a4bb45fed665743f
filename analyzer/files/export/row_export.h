// A table as JSON Lines or CSV, for a database that holds many machines' traces.
#pragma once

#include "analyzer/query/rows/row_table.h"
#include "analyzer/render/output_file.h"
#include "analyzer/render/output_format.h"
#include "analyzer/results/warning.h"

namespace kreel::analyzer {

// Runs the replay, and returns all warnings. Each row starts with the host and the wall-clock time, and ends
// with the gaps that begin before the next row. `format` is json or csv.
Warnings export_rows(Replay& replay, const RowTable& table, OutputFormat format, bool with_stacks,
                     const OutputFile& file);

}  // namespace kreel::analyzer
