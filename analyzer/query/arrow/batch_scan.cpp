#include "analyzer/query/arrow/batch_scan.h"

#include <fmt/core.h>

#include <deque>
#include <numeric>

#include "analyzer/render/cells.h"
#include "format/base/contains.h"
#include "format/base/error.h"

namespace kreel::analyzer {
namespace {

using namespace std::chrono_literals;

// Offsets have 32 bits, and a byte that is not UTF-8 takes four.
constexpr size_t kMostBatchBytes = size_t{64} << 20, kMostRowBytes = size_t{256} << 20;

// The kind of a column that holds both.
CellKind wider_kind(CellKind a, CellKind b) {
  if (a == CellKind::null || b == CellKind::null) return std::max(a, b);
  return is_whole_number(a) && is_whole_number(b) ? a : std::max(a, b);
}

}  // namespace

// SQLite's values have types, but its columns do not. So the first rows are held until their types are known.
class BatchScan::QueryRows final : public QueryResult {
 public:
  explicit QueryRows(BatchScan& scan) : scan_(scan) {}

  void begin(std::span<const std::string> columns) override {
    if (columns.empty()) return;
    if (!scan_.fields_.empty())
      throw UsageError("only one statement may return rows; run the others separately");
    for (const std::string& name : columns) scan_.fields_.push_back({name, CellKind::null});
    sources_.resize(columns.size());
    std::iota(sources_.begin(), sources_.end(), 0);
    texts_.resize(columns.size());
  }
  void declare(std::span<const CellKind> kinds) override {
    for (size_t i = 0; i < kinds.size(); ++i) scan_.fields_[i].kind = kinds[i];
  }
  void add(std::span<const Cell> row) override {
    if (is_typed_) return pass(row);
    for (size_t i = 0; i < row.size(); ++i) {
      scan_.fields_[i].kind = wider_kind(scan_.fields_[i].kind, row[i].kind);
      held_.emplace_back(row[i]).bytes =
          row[i].bytes.empty() ? std::string_view() : held_bytes_.emplace_back(row[i].bytes);
      held_size_ += sizeof(Cell) + row[i].bytes.size();
    }
    if (held_.size() == BatchColumn::kRows * row.size() || held_size_ >= kMostBatchBytes) pass_held();
  }
  void end(const QueryOutcome& outcome) override {
    scan_.warnings_.insert(scan_.warnings_.end(), outcome.warnings.begin(), outcome.warnings.end());
  }

  void pass_held() {
    if (std::exchange(is_typed_, true)) return;
    for (BatchField& field : scan_.fields_)
      field.kind = field.kind == CellKind::null ? CellKind::text : field.kind;
    for (size_t first = 0; first < held_.size(); first += sources_.size())
      pass(std::span(held_).subspan(first, sources_.size()));
    held_ = {};
    held_bytes_ = {};
  }

 private:
  void pass(std::span<const Cell> row) {
    row_.assign(row.begin(), row.end());
    for (size_t i = 0; i < row.size(); ++i) {
      const auto& [name, kind, has_dictionary] = scan_.fields_[i];
      Cell& cell = row_[i];
      if (cell.kind == CellKind::null) continue;
      if (has_bytes(kind) && !has_bytes(cell.kind)) {
        texts_[i].clear();
        append_plain(texts_[i], cell);
        cell = Cell::text(texts_[i]);
      } else if (kind == CellKind::real && is_whole_number(cell.kind)) {
        cell = Cell::real(static_cast<double>(cell.as_integer()));
      } else if (!has_bytes(kind) && wider_kind(kind, cell.kind) != kind) {
        throw Error(
            fmt::format("the column {} changes its type in a later row; give it one with CAST(... AS {})",
                        name, has_bytes(cell.kind) ? "TEXT" : "REAL"));
      }
    }
    scan_.add(row_, sources_);
  }

  BatchScan& scan_;
  std::vector<size_t> sources_;
  bool is_typed_ = false;
  std::vector<Cell> held_, row_;
  std::deque<std::string> held_bytes_;
  size_t held_size_ = 0;
  std::vector<std::string> texts_;
};

BatchScan::BatchScan(TraceReader trace, Selection selection, SymbolOptions symbols)
    : trace_(std::move(trace)), selection_(std::move(selection)), symbols_(std::move(symbols)) {}

void BatchScan::start_table(RowTable table, bool with_stacks) {
  RowRequest request;
  std::vector<size_t> sources;
  for (const RowColumn& column : table.columns) {
    request.columns.push_back(column.is_exported(with_stacks));
    if (!request.columns.back()) continue;
    sources.push_back(request.columns.size() - 1);
    fields_.push_back(
        {column.key, column.kind,
         column.kind == CellKind::text && is_one_of(column.key, {"comm", "event", "cgroup", "stack"})});
  }
  producer_.start([this, table = std::move(table), request, sources] {
    Replay replay(trace_, selection_, symbols_);
    replay.on_progress([this](Time) {
      producer_.check();
      return true;
    });
    const Warnings own = table.read(replay, request, [&](const Row& row) { add(row.cells, sources); });
    warnings_ = replay.warnings();
    warnings_.insert(warnings_.end(), own.begin(), own.end());
    flush();
  });
}

void BatchScan::start_query(std::string script) {
  if (script.find('\0') != std::string::npos) throw UsageError("the query has a zero byte");
  database_.emplace(trace_, selection_, symbols_);
  producer_.start([this, script = std::move(script)] {
    QueryRows rows(*this);
    for (size_t position = 0; position < script.size(); producer_.check())
      position = database_->run(script, position, rows);
    if (fields_.empty()) throw UsageError("the query returns no rows; end it with a SELECT");
    rows.pass_held();
    flush();
  });
}

void BatchScan::begin_batch() {
  const auto allocate = [capacity = fields_.size() * BatchColumn::kMostBytes](size_t expected) {
    return std::make_shared<BatchMemory>(capacity, expected);
  };
  const size_t used = memory_ ? memory_->used() : 0;
  memory_ = next_memory_.valid() ? next_memory_.get() : allocate(used);
  if (used > 0) next_memory_ = std::async(std::launch::async, allocate, used);
  for (const BatchField& field : fields_) filling_.columns.emplace_back(field, memory_);
}

void BatchScan::add(std::span<const Cell> cells, std::span<const size_t> sources) {
  if (filling_.rows == 0) begin_batch();
  BatchColumn* column = filling_.columns.data();
  const size_t row = filling_.rows;
  size_t bytes = filled_bytes_;
  for (const size_t source : sources) {
    if (const Cell& cell = cells[source]; cell.kind != CellKind::null) {
      if ((bytes += cell.bytes.size()) > kMostRowBytes) throw Error("a row is too large");
      column->set(row, cell);
    }
    ++column;
  }
  filled_bytes_ = bytes;
  if (++filling_.rows == BatchColumn::kRows || filled_bytes_ >= kMostBatchBytes) flush();
}

void BatchScan::flush() {
  if (filling_.rows == 0) return;
  for (BatchColumn& column : filling_.columns) column.finish(filling_.rows);
  producer_.give(filling_);
  filling_ = {};
  filled_bytes_ = 0;
}

void BatchScan::await(const std::function<void()>& poll) { first_ = next(poll); }

std::optional<ColumnBatch> BatchScan::next(const std::function<void()>& poll) {
  if (first_) return std::exchange(first_, std::nullopt);
  while (!producer_.wait_for(100ms)) poll();
  if (ColumnBatch batch; producer_.take(batch)) return batch;
  has_ended_ = true;
  return std::nullopt;
}

void BatchScan::stop() {
  // An interrupt is forgotten when a statement starts, so it is repeated.
  producer_.stop([this] {
    if (database_) database_->interrupt();
  });
}

}  // namespace kreel::analyzer
