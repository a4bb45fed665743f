#include "analyzer/results/report.h"

namespace kreel::analyzer {

void Report::keep_top(size_t rows) {
  for (Table& table : tables) {
    if (!table.is_ranked || table.rows.size() <= rows) continue;
    table.omitted_rows += table.rows.size() - rows;
    table.rows.resize(rows);
  }
}

}  // namespace kreel::analyzer
