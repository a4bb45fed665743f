// The writers of all tables: those of reports, the results of SQL, and the exports.
#pragma once

#include <span>

#include "analyzer/render/cells.h"
#include "analyzer/results/table.h"

namespace kreel::analyzer {

// Appends rows to a string, cell by cell. A row ends with the cell of its last column.
class TableWriter {
 public:
  enum class Style : uint8_t {
    csv,
    json_lines,  // an object on each line
    json_items,  // objects with commas between them, for a list that the caller opens and closes
  };

  TableWriter(Style style, std::span<const Column> columns, std::string& out);

  // Writes the keys of the columns. Does nothing except for CSV.
  void add_header();
  void add(const Cell& cell);
  void add(std::span<const Cell> cells) {
    for (const Cell& cell : cells) add(cell);
  }

 private:
  struct Written {
    Column column;
    std::string json_key;  // escaped once, with its colon
  };

  Style style_;
  std::vector<Written> columns_;
  std::string& out_;
  size_t next_column_ = 0;
  bool has_cell_ = false;  // in this row
  bool has_row_ = false;
};

// Lines up texts in columns, for a terminal.
class ColumnAligner {
 public:
  // A text that is wider than `widest` pushes only the rest of its own line to the right.
  explicit ColumnAligner(size_t columns, size_t widest = SIZE_MAX) : columns_(columns), widest_(widest) {}

  // Widens the column to fit a text. Words are aligned left, and numbers right.
  void fit(size_t column, std::string_view text, bool is_words = false);
  // Appends one text for each column, and no line feed.
  void append_line(std::string& out, std::span<const std::string> texts) const;

 private:
  struct Layout {
    size_t width = 0;
    bool to_the_left = false;
  };

  std::vector<Layout> columns_;
  size_t widest_;
};

}  // namespace kreel::analyzer
