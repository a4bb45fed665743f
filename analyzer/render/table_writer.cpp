#include "analyzer/render/table_writer.h"

#include <algorithm>
#include <utility>

#include "format/base/utf8.h"

namespace kreel::analyzer {

TableWriter::TableWriter(Style style, std::span<const Column> columns, std::string& out)
    : style_(style), out_(out) {
  for (const Column& column : columns) JsonWriter(columns_.emplace_back(column).json_key).key(column.key);
}

void TableWriter::add_header() {
  if (style_ != Style::csv) return;
  for (const Written& written : columns_) add(Cell::text(written.column.key));
}

void TableWriter::add(const Cell& cell) {
  const bool is_csv = style_ == Style::csv;
  if (next_column_ == 0) {
    if (!is_csv) out_ += style_ == Style::json_items && has_row_ ? ",{" : "{";
    has_row_ = true;
    has_cell_ = false;
  }
  const auto& [column, json_key] = columns_[next_column_];
  if (!column.key.empty() && (is_csv || !column.is_sparse || cell.kind != CellKind::null)) {
    if (std::exchange(has_cell_, true)) out_ += ',';
    if (is_csv) {
      append_csv(out_, cell);
    } else {
      JsonWriter json(out_.append(json_key));
      write_json(json, cell);
    }
  }
  if (++next_column_ < columns_.size()) return;
  next_column_ = 0;
  out_ += is_csv ? "\n" : style_ == Style::json_lines ? "}\n" : "}";
}

void ColumnAligner::fit(size_t column, std::string_view text, bool is_words) {
  Layout& layout = columns_[column];
  layout.width = std::clamp(width_of(text), layout.width, widest_);
  layout.to_the_left |= is_words;
}

void ColumnAligner::append_line(std::string& out, std::span<const std::string> texts) const {
  for (size_t column = 0; column < columns_.size(); ++column) {
    const Layout& layout = columns_[column];
    const size_t padding = layout.width - std::min(layout.width, width_of(texts[column]));
    out.append(layout.to_the_left ? 0 : padding, ' ').append(texts[column]);
    if (column + 1 < columns_.size()) out.append(2 + (layout.to_the_left ? padding : 0), ' ');
  }
}

}  // namespace kreel::analyzer
