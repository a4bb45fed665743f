// Reads a table of a trace, or the result of a query, in batches of typed columns.
#pragma once

#include <future>

#include "analyzer/query/arrow/column_batch.h"
#include "analyzer/query/rows/batch_producer.h"
#include "analyzer/query/sql/trace_database.h"

namespace kreel::analyzer {

class BatchScan {
 public:
  // The trace must be a file.
  BatchScan(TraceReader trace, Selection selection, SymbolOptions symbols);
  ~BatchScan() { stop(); }

  const TraceReader& trace() const { return trace_; }

  // Call one of these two. A table has the columns of its CSV export, without `host`, `unix_ns` and
  // `warnings`.
  void start_table(RowTable table, bool with_stacks);
  // The rows are those of the last statement. A column that is computed gets its type from the first batch.
  void start_query(std::string script);

  // Waits for the first batch, so that the fields are known. `poll` is called now and then, and may throw.
  void await(const std::function<void()>& poll);
  const std::vector<BatchField>& fields() const { return fields_; }
  // Nothing at the end. Throws what went wrong in the replay or in the query.
  std::optional<ColumnBatch> next(const std::function<void()>& poll = [] {});
  // Set once next() has reached the end.
  std::optional<Warnings> warnings() const { return has_ended_ ? std::optional(warnings_) : std::nullopt; }
  void stop();

 private:
  class QueryRows;

  void begin_batch();
  void add(std::span<const Cell> cells, std::span<const size_t> sources);
  void flush();

  TraceReader trace_;
  Selection selection_;
  SymbolOptions symbols_;
  std::optional<TraceDatabase> database_;
  std::optional<ColumnBatch> first_;
  std::atomic<bool> has_ended_ = false;

  // The producer's thread writes these.
  std::vector<BatchField> fields_;
  ColumnBatch filling_;
  std::shared_ptr<BatchMemory> memory_;
  std::future<std::shared_ptr<BatchMemory>> next_memory_;
  size_t filled_bytes_ = 0;
  Warnings warnings_;

  BatchProducer<ColumnBatch> producer_;
};

}  // namespace kreel::analyzer
