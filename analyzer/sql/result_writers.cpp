#include "analyzer/sql/result_writers.h"

#include <algorithm>

#include "analyzer/report/json_writer.h"
#include "analyzer/report/text_report.h"

namespace kreel {
namespace {

constexpr size_t kOutputBlock = 64 << 10;

class Writer : public QueryResult {
 public:
  Writer(bool with_header, std::function<void(std::string_view)> write)
      : with_header_(with_header), write_(std::move(write)) {}

 protected:
  void flush(size_t at_least = 1) {
    if (out_.size() < at_least) return;
    write_(out_);
    out_.clear();
  }

  bool with_header_;
  std::string out_;

 private:
  std::function<void(std::string_view)> write_;
};

class CsvWriter final : public Writer {
 public:
  using Writer::Writer;

  void begin(std::span<const std::string> columns) override {
    std::vector<Cell> names;
    for (const std::string& name : columns) names.push_back(Cell::text(name));
    if (with_header_ && !names.empty()) append_csv_line(out_, names);
  }
  void add(std::span<const Cell> row) override {
    append_csv_line(out_, row);
    flush(kOutputBlock);
  }
  void end(const QueryOutcome& /*outcome*/) override { flush(); }
};

class JsonResultWriter final : public Writer {
 public:
  using Writer::Writer;

  void begin(std::span<const std::string> columns) override {
    columns_.assign(columns.begin(), columns.end());
    json_.open('{').key("columns").texts(columns).key("rows").open('[');
  }
  void add(std::span<const Cell> row) override {
    json_.open('{');
    for (size_t i = 0; i < row.size(); ++i) write_json(json_.key(columns_[i]), row[i]);
    json_.close('}');
    flush(kOutputBlock);
  }
  void end(const QueryOutcome& outcome) override {
    if (columns_.empty()) return;
    json_.close(']').key("warnings").texts(outcome.warnings).close('}');
    out_ += '\n';
    flush();
  }

 private:
  JsonWriter json_{out_};
  std::vector<std::string> columns_;
};

// Rows are aligned a page at a time, and a column only ever widens.
class TextWriter final : public Writer {
 public:
  using Writer::Writer;

  void begin(std::span<const std::string> columns) override {
    layouts_.resize(columns.size());
    for (size_t i = 0; with_header_ && i < columns.size(); ++i) hold(i, columns[i]);
  }
  void add(std::span<const Cell> row) override {
    for (size_t i = 0; i < row.size(); ++i) {
      std::string text = row[i].kind == CellKind::null ? "-" : "";
      append_plain(text, row[i]);
      layouts_[i].to_the_left |= has_bytes(row[i].kind);
      hold(i, std::move(text));
    }
    if (held_bytes_ >= kPageBytes) write_page();
  }
  void end(const QueryOutcome& /*outcome*/) override { write_page(); }

 private:
  static constexpr size_t kPageBytes = size_t{1} << 20;
  // One long value must not push every row's next column out of sight.
  static constexpr size_t kWidest = 80;

  struct Layout {
    size_t width = 0;
    bool to_the_left = false;
  };

  void hold(size_t column, std::string text) {
    layouts_[column].width = std::clamp(width_of(text), layouts_[column].width, kWidest);
    held_bytes_ += sizeof(std::string) + text.size();
    held_.push_back(std::move(text));
  }

  void write_page() {
    for (size_t i = 0; i < held_.size(); ++i) {
      const Layout& layout = layouts_[i % layouts_.size()];
      const bool is_last = &layout == &layouts_.back();
      const size_t padding = layout.width - std::min(layout.width, width_of(held_[i]));
      out_.append(layout.to_the_left ? 0 : padding, ' ').append(held_[i]);
      is_last ? out_.append("\n") : out_.append(2 + (layout.to_the_left ? padding : 0), ' ');
    }
    held_.clear();
    held_bytes_ = 0;
    flush();
  }

  std::vector<Layout> layouts_;
  std::vector<std::string> held_;
  size_t held_bytes_ = 0;
};

}  // namespace

std::unique_ptr<QueryResult> make_result_writer(OutputFormat format, bool with_header,
                                                std::function<void(std::string_view)> write) {
  if (format == OutputFormat::csv) return std::make_unique<CsvWriter>(with_header, std::move(write));
  if (format == OutputFormat::json) return std::make_unique<JsonResultWriter>(with_header, std::move(write));
  return std::make_unique<TextWriter>(with_header, std::move(write));
}

}  // namespace kreel
