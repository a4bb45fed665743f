// A table as JSON Lines or CSV, for a database that holds many machines' traces.
#pragma once

#include "analyzer/report/output_file.h"
#include "analyzer/report/output_format.h"
#include "analyzer/rows/row_table.h"

namespace kreel {

// Runs the replay, and returns all warnings. Each row starts with the host and the wall-clock time, and ends
// with the gaps that begin before the next row. `format` is json or csv.
std::vector<std::string> export_rows(Replay& replay, const RowTable& table, OutputFormat format,
                                     bool with_stacks, const OutputFile& file);

}  // namespace kreel
