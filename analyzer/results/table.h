// The one model of a table. An analysis holds its rows in a Table. SQL and the exports have too many rows to
// hold, and pass each on as Cells. Both describe their columns alike, and the same writers in render/ write
// both.
#pragma once

#include "analyzer/results/value.h"

namespace kreel::analyzer {

enum class ColumnRole : uint8_t {
  detail,   // describes the row, and is not for matching or comparing
  key,      // says what the row is about. Together, the keys tell it from the other rows.
  measure,  // an amount, or a distribution of amounts, that can be compared between rows and between traces
};
inline constexpr ColumnRole kKey = ColumnRole::key, kMeasure = ColumnRole::measure;

struct Column {
  // In JSON and CSV, and so a promise to scripts; empty leaves the column out of them. Times and durations
  // end in
  // "_ns".
  std::string key;
  std::string title;  // in text; empty leaves the column out of it
  ColumnRole role = ColumnRole::detail;
  bool is_sparse = false;  // most rows have nothing in it, so JSON leaves out its nulls
};

// In text, a stack, a histogram or a table in a cell is drawn below its row.
struct Table {
  std::string key;
  std::string title;
  std::vector<Column> columns;
  std::vector<std::vector<Value>> rows;
  std::string when_empty;  // shown in text in place of the table; if this is empty too, nothing is
  bool is_ranked = false;  // the first rows matter most, so --top may drop the rest
  bool is_map = false;     // in JSON an object, from the first column's text to the second's value
  size_t omitted_rows = 0;
};

}  // namespace kreel::analyzer
