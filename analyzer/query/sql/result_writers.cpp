#include "analyzer/query/sql/result_writers.h"

#include <optional>
#include <utility>

#include "analyzer/render/table_writer.h"

namespace kreel::analyzer {
namespace {

using Output = std::function<void(std::string_view)>;

class DataResult final : public QueryResult {
 public:
  DataResult(bool is_json, bool with_header, Output write)
      : is_json_(is_json), with_header_(with_header), write_(std::move(write)) {}

  void begin(std::span<const std::string> names) override {
    if (names.empty()) return;
    std::vector<Column> columns;
    for (const std::string& name : names) columns.push_back({name});
    rows_.emplace(is_json_ ? TableWriter::Style::json_items : TableWriter::Style::csv, columns, out_);
    if (is_json_) json_.open('{').key("columns").texts(names).key("rows").open('[');
    if (with_header_) rows_->add_header();
  }
  void add(std::span<const Cell> row) override {
    constexpr size_t kOutputBlock = 64 << 10;
    rows_->add(row);
    if (out_.size() >= kOutputBlock) write_(std::exchange(out_, {}));
  }
  void end(const QueryOutcome& outcome) override {
    if (!rows_) return;
    if (is_json_) json_.close(']').warnings(outcome.warnings).close('}');
    write_(is_json_ ? out_ + '\n' : out_);
  }

 private:
  bool is_json_;
  bool with_header_;
  Output write_;
  std::string out_;
  JsonWriter json_{out_};
  std::optional<TableWriter> rows_;
};

// Rows are aligned a page at a time, and a column only ever widens.
class TextResult final : public QueryResult {
 public:
  TextResult(bool with_header, Output write) : with_header_(with_header), write_(std::move(write)) {}

  void begin(std::span<const std::string> names) override {
    constexpr size_t kWidest = 80;
    columns_ = names.size();
    aligner_ = ColumnAligner(columns_, kWidest);
    for (size_t i = 0; with_header_ && i < columns_; ++i) hold(i, names[i], false);
  }
  void add(std::span<const Cell> row) override {
    constexpr size_t kPageBytes = size_t{1} << 20;
    for (size_t i = 0; i < row.size(); ++i) {
      std::string text = row[i].kind == CellKind::null ? "-" : "";
      append_plain(text, row[i]);
      hold(i, std::move(text), has_bytes(row[i].kind));
    }
    if (held_bytes_ >= kPageBytes) write_page();
  }
  void end(const QueryOutcome& /*outcome*/) override { write_page(); }

 private:
  void hold(size_t column, std::string text, bool is_words) {
    aligner_.fit(column, text, is_words);
    held_bytes_ += sizeof(std::string) + text.size();
    held_.push_back(std::move(text));
  }

  void write_page() {
    std::string page;
    for (size_t first = 0; first < held_.size(); first += columns_) {
      aligner_.append_line(page, std::span(held_).subspan(first, columns_));
      page += '\n';
    }
    held_.clear();
    held_bytes_ = 0;
    write_(page);
  }

  bool with_header_;
  Output write_;
  size_t columns_ = 0;
  ColumnAligner aligner_{0};
  std::vector<std::string> held_;
  size_t held_bytes_ = 0;
};

}  // namespace

std::unique_ptr<QueryResult> make_result_writer(OutputFormat format, bool with_header,
                                                std::function<void(std::string_view)> write) {
  if (format == OutputFormat::text) return std::make_unique<TextResult>(with_header, std::move(write));
  return std::make_unique<DataResult>(format == OutputFormat::json, with_header, std::move(write));
}

}  // namespace kreel::analyzer
