#include "analyzer/query/sql/row_scan.h"

#include <algorithm>

#include "format/base/contains.h"
#include "format/base/error.h"

namespace kreel::analyzer::sql {
namespace {

// The first batch has one row, so that LIMIT 1 returns at once. Later batches grow up to these limits.
constexpr size_t kMostBatchRows = 8192;
constexpr size_t kMostBufferedBytes = size_t{1} << 20;
constexpr size_t kMostRowBytes = size_t{256} << 20;

}  // namespace

RowScan::RowScan(QueryState& query, const RowTable& table, std::span<const size_t> columns, RowLimits limits)
    : query_(query), columns_(columns) {
  RowRequest request{std::move(limits), std::vector<bool>(table.columns.size())};
  for (const size_t column : columns) request.columns[column] = true;
  producer_.start([this, &table, request = std::move(request)] { produce(table, request); });
}

RowScan::~RowScan() {
  producer_.stop();
  QueryOutcome& total = query_.outcome;
  ++total.scans;
  total.chunks_read += outcome_.chunks_read;
  total.bytes_read += outcome_.bytes_read;
  for (Warning& warning : outcome_.warnings) add_once(total.warnings, std::move(warning));
}

void RowScan::produce(const RowTable& table, const RowRequest& request) {
  Replay replay(query_.trace, query_.selection, query_.symbols);
  ReadOptions& options = replay.read_options();
  options.on_chunk = [&](Time, Time, const ChunkSummary& chunk) {
    outcome_.chunks_read += !options.wants_chunk || options.wants_chunk(chunk);
  };
  replay.on_progress([this](Time) {
    if (query_.is_interrupted) throw Error("interrupted");
    producer_.check();
    return true;
  });
  Warnings own_warnings;
  try {
    own_warnings = table.read(replay, request, [this](const Row& row) { store(row); });
    hand_over();
  } catch (const Abandoned&) {
    // What was read so far still has its warnings.
  }
  outcome_.bytes_read = replay.status().bytes_read;
  outcome_.warnings = replay.warnings();
  outcome_.warnings.insert(outcome_.warnings.end(), own_warnings.begin(), own_warnings.end());
}

void RowScan::store(const Row& row) {
  Batch& batch = filling_;
  for (const size_t column : columns_) {
    const Cell& cell = row.cells[column];
    if (!has_bytes(cell.kind)) {
      batch.cells.push_back({cell.kind, 0, cell.bits});
      continue;
    }
    if (batch.text.size() + cell.bytes.size() > kMostRowBytes) throw Error("an event is too large for a row");
    batch.cells.push_back({cell.kind, static_cast<uint32_t>(cell.bytes.size()), batch.text.size()});
    batch.text += cell.bytes;
  }
  batch.keys.push_back(row.key.value_or(++rows_));
  const size_t bytes = batch.text.size() + batch.cells.size() * sizeof(Batch::Stored);
  if (batch.keys.size() >= batch_rows_ || bytes >= kMostBufferedBytes) hand_over();
}

void RowScan::hand_over() {
  if (filling_.keys.empty()) return;
  producer_.give(filling_);
  batch_rows_ = std::min(batch_rows_ * 4, kMostBatchRows);
}

bool RowScan::next() {
  if (++row_ < current_.keys.size()) return true;
  row_ = 0;
  current_.cells.clear();
  current_.keys.clear();
  current_.text.clear();
  return producer_.take(current_);
}

Cell RowScan::cell(size_t position) const {
  const Batch::Stored& stored = current_.cells[row_ * columns_.size() + position];
  if (!has_bytes(stored.kind)) return {stored.kind, stored.bits};
  return {stored.kind, 0, std::string_view(current_.text).substr(stored.bits, stored.size)};
}

}  // namespace kreel::analyzer::sql
