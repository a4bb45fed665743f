#include "analyzer/export/row_export.h"

#include <deque>

#include "analyzer/framework/empty_selection.h"
#include "analyzer/replay/replay.h"
#include "analyzer/report/json_writer.h"
#include "format/base/strings.h"

namespace kreel {
namespace {

constexpr size_t kOutputBlock = 256 << 10;
constexpr size_t kMostGapsInRow = 10;

// A row stays open until the next comes, so that the last one can tell of what follows it.
class RowWriter {
 public:
  RowWriter(const Replay& replay, const RowTable& table, const RowRequest& request, OutputFormat format,
            const OutputFile& file)
      : replay_(replay), file_(file), is_csv_(format == OutputFormat::csv) {
    has_time_ = table.columns[0].name.ends_with("_ns");
    add_column({.name = "host"}, 0);
    if (has_time_) add_column({.name = "unix_ns"}, 0);
    for (size_t i = 0; i < table.columns.size(); ++i) {
      if (request.columns[i]) add_column(table.columns[i], i);
    }
    cells_.push_back(Cell::text("warnings"));
    if (is_csv_) append_csv_line(out_, cells_);
    cells_.pop_back();
  }

  void add(const Row& row) {
    close_row();
    cells_[0] = Cell::text(replay_.info().host);
    if (has_time_) cells_[1] = unix_time(row.cells[0]);
    for (size_t i = has_time_ ? 2 : 1; i < cells_.size(); ++i) cells_[i] = row.cells[columns_[i].source];
    is_open_ = true;
    if (is_csv_) {
      append_csv_line(out_, cells_);
      out_.back() = ',';
      return;
    }
    for (size_t i = 0; i < cells_.size(); ++i) {
      if (cells_[i].kind == CellKind::null && columns_[i].is_field) continue;
      out_.append(i == 0 ? "{" : ",").append(columns_[i].json_key);
      JsonWriter json(out_);
      write_json(json, cells_[i]);
    }
  }

  void add(const Gap& gap) {
    if (warnings_.size() < kMostGapsInRow) warnings_.push_back(describe(gap, replay_.origin()));
    if (warnings_.size() == kMostGapsInRow) warnings_.back() = "more gaps; --table gaps lists all";
  }

  void finish(const std::vector<std::string>& warnings) {
    warnings_.insert(warnings_.end(), warnings.begin(), warnings.end());
    close_row();
    file_.write(out_);
  }

 private:
  struct Written {
    size_t source;
    bool is_field;
    std::string json_key;
  };

  void add_column(const RowColumn& column, size_t source) {
    std::string key;
    JsonWriter(key).key(column.name);
    columns_.push_back({source, column.is_field, std::move(key)});
    cells_.push_back(Cell::text(names_.emplace_back(column.name)));
  }

  Cell unix_time(const Cell& since_start) const {
    const WallClock& clock = replay_.info().wall_clock;
    if (clock.unix_ns == 0 || since_start.kind == CellKind::null) return {};
    const auto offset = static_cast<uint64_t>((replay_.origin() - clock.time).count());
    return {CellKind::integer, static_cast<uint64_t>(clock.unix_ns) + offset + since_start.bits};
  }

  void close_row() {
    if (!std::exchange(is_open_, false)) return;
    const std::string text = join(warnings_, "; ");
    const Cell cell = warnings_.empty() ? Cell{} : Cell::text(text);
    warnings_.clear();
    if (is_csv_) {
      append_csv_line(out_, {&cell, 1});
    } else {
      out_ += ",\"warnings\":";
      JsonWriter json(out_);
      write_json(json, cell);
      out_ += "}\n";
    }
    if (out_.size() < kOutputBlock) return;
    file_.write(out_);
    out_.clear();
  }

  const Replay& replay_;
  const OutputFile& file_;
  bool is_csv_;
  bool has_time_ = false;
  bool is_open_ = false;
  std::vector<Written> columns_;
  std::deque<std::string> names_;
  std::vector<Cell> cells_;
  std::vector<std::string> warnings_;
  std::string out_;
};

}  // namespace

std::vector<std::string> export_rows(Replay& replay, const RowTable& table, OutputFormat format,
                                     bool with_stacks, const OutputFile& file) {
  RowRequest request;
  for (const RowColumn& column : table.columns)
    request.columns.push_back(column.use != ColumnUse::sql_only && (with_stacks || column.name != "stack"));
  RowWriter writer(replay, table, request, format, file);
  if (table.name != "gaps") {
    replay.on_gap([&](const Gap& gap) {
      const Selection& selection = replay.selection();
      if (selection.has_cpu(gap.cpu) && selection.range.touches(gap.begin, gap.end)) writer.add(gap);
    });
  }
  bool has_any = false;
  const std::vector<std::string> own = table.read(replay, request, [&](const Row& row) {
    has_any = true;
    writer.add(row);
  });
  std::vector<std::string> warnings = replay.warnings();
  warnings.insert(warnings.end(), own.begin(), own.end());
  if (!has_any && table.name != "gaps") warn_of_empty_selection(replay, "row", warnings);
  writer.finish(warnings);
  return warnings;
}

}  // namespace kreel
