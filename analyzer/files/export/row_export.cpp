#include "analyzer/files/export/row_export.h"

#include "analyzer/render/table_writer.h"
#include "analyzer/replay/empty_selection.h"
#include "analyzer/replay/replay.h"
#include "format/base/strings.h"

namespace kreel::analyzer {
namespace {

constexpr size_t kOutputBlock = 256 << 10;
constexpr size_t kMostGapsInRow = 10;

bool has_times(const RowTable& table) { return table.columns[0].key.ends_with("_ns"); }

std::vector<Column> exported_columns(const RowTable& table, const RowRequest& request) {
  std::vector<Column> columns{{"host"}};
  if (has_times(table)) columns.push_back({"unix_ns"});
  for (size_t i = 0; i < table.columns.size(); ++i) {
    if (request.columns[i]) columns.push_back(table.columns[i]);
  }
  columns.push_back({"warnings"});
  return columns;
}

// A row's last cell, "warnings", is written only when the next row comes, to hold the gaps between them.
class RowExporter {
 public:
  RowExporter(const Replay& replay, const RowTable& table, const RowRequest& request, OutputFormat format,
              const OutputFile& file)
      : replay_(replay),
        file_(file),
        has_times_(has_times(table)),
        writer_(format == OutputFormat::csv ? TableWriter::Style::csv : TableWriter::Style::json_lines,
                exported_columns(table, request), out_) {
    for (size_t i = 0; i < table.columns.size(); ++i) {
      if (request.columns[i]) sources_.push_back(i);
    }
    writer_.add_header();
  }

  void add(const Row& row) {
    close_row();
    writer_.add(Cell::text(replay_.info().host));
    if (has_times_) writer_.add(unix_time(row.cells[0]));
    for (const size_t source : sources_) writer_.add(row.cells[source]);
    is_open_ = true;
  }

  void add(const Gap& gap) {
    if (warnings_.size() < kMostGapsInRow) warnings_.push_back(describe(gap, replay_.origin()));
    if (warnings_.size() == kMostGapsInRow) warnings_.back() = "and more gaps; --table gaps lists them all";
  }

  void finish(const Warnings& warnings) {
    for (const Warning& warning : warnings) warnings_.push_back(warning.text);
    close_row();
    file_.write(out_);
  }

 private:
  Cell unix_time(const Cell& since_start) const {
    const auto unix_ns =
        to_unix_ns(replay_.info().wall_clock, replay_.origin() + Duration(since_start.as_integer()));
    return unix_ns && since_start.kind != CellKind::null ? Cell::integer(*unix_ns) : Cell{};
  }

  void close_row() {
    if (!std::exchange(is_open_, false)) return;
    const std::string text = join(warnings_, "; ");
    writer_.add(warnings_.empty() ? Cell{} : Cell::text(text));
    warnings_.clear();
    if (out_.size() < kOutputBlock) return;
    file_.write(out_);
    out_.clear();
  }

  const Replay& replay_;
  const OutputFile& file_;
  bool has_times_;
  bool is_open_ = false;
  std::vector<size_t> sources_;  // the table's columns that are exported
  std::vector<std::string> warnings_;
  std::string out_;
  TableWriter writer_;
};

}  // namespace

Warnings export_rows(Replay& replay, const RowTable& table, OutputFormat format, bool with_stacks,
                     const OutputFile& file) {
  RowRequest request;
  for (const RowColumn& column : table.columns) request.columns.push_back(column.is_exported(with_stacks));
  RowExporter writer(replay, table, request, format, file);
  if (table.name != "gaps") {
    replay.on_gap([&](const Gap& gap) {
      const Selection& selection = replay.selection();
      if (selection.has_cpu(gap.cpu) && selection.range.touches(gap.begin, gap.end)) writer.add(gap);
    });
  }
  bool has_any = false;
  const Warnings own = table.read(replay, request, [&](const Row& row) {
    has_any = true;
    writer.add(row);
  });
  Warnings warnings = replay.warnings();
  warnings.insert(warnings.end(), own.begin(), own.end());
  if (!has_any && table.name != "gaps") warn_of_empty_selection(replay, "row", warnings);
  writer.finish(warnings);
  return warnings;
}

}  // namespace kreel::analyzer
