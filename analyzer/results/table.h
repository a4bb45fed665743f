// The table that all outputs share. An analysis holds its rows in a Table. SQL and the exports have too many
// rows for that, and stream them as Cells. Both use Column, and the same writers in render/.
#pragma once

#include "analyzer/results/value.h"

namespace kreel::analyzer {

enum class ColumnRole : uint8_t {
  detail,   // describes the row, and is not for matching or comparing
  key,      // identifies the row, together with the other keys
  measure,  // an amount, or a distribution of amounts, that can be compared between rows and between traces
};
inline constexpr ColumnRole kKey = ColumnRole::key, kMeasure = ColumnRole::measure;

enum class Accuracy : uint8_t { exact, lower_bound, estimate };

struct Column {
  // The name in JSON and CSV, which scripts rely on. Empty leaves the column out of them. The names of times
  // and durations end in "_ns".
  std::string key;
  std::string title;  // the heading in text; empty leaves the column out of text, and " " only its heading
  ColumnRole role = ColumnRole::detail;
  bool is_sparse = false;  // most rows have nothing in it, so JSON leaves out its nulls
  Accuracy accuracy = Accuracy::exact;
};

// In text, a stack, a histogram or a table in a cell is drawn below its row.
struct Table {
  std::string key;
  std::string title;
  std::vector<Column> columns;
  std::vector<std::vector<Value>> rows;
  std::string when_empty;  // shown in text if there are no rows
  bool is_ranked = false;  // the first rows matter most, so --top may drop the rest
  bool is_map = false;     // in JSON an object, from the first column's text to the second's value
  size_t omitted_rows = 0;
};

}  // namespace kreel::analyzer
