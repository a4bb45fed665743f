// Turns staged rows into compressed columns.
#pragma once

#include "format/codec/coding_chooser.h"
#include "format/tables/chunk_table.h"
#include "format/write/staged_events.h"

namespace kreel {

class ChunkEncoder {
 public:
  // `orders` has one entry for each type, and outlives this.
  ChunkEncoder(std::span<const chunk_layout::SlotOrder> orders, Compressor& compressor)
      : orders_(orders), compressor_(compressor) {}

  // `events` is sorted and none is before `first_time`. Returns the table with its runs, types and columns
  // filled in, and appends the columns that are compressed apart to `large_columns`.
  ChunkTable encode(const StagedEvents& events, Time first_time, Bytes& large_columns);

 private:
  using Rows = std::span<const StagedEvents::Row>;

  void put_event_columns(Rows rows, Time first_time);
  void put_strings(const std::deque<std::string>& strings);
  void group_by_type(Rows rows);
  void put_slot_columns(const StagedEvents& events, TypeId type, std::span<const uint32_t> positions);
  void put_column(uint64_t identity, Values values, std::span<const Values> keys, bool noise = false);
  void put_bytes(Coding coding, std::span<const ByteSpan> parts, bool noise);
  std::span<uint64_t> make_columns(size_t count, size_t rows);

  std::span<const chunk_layout::SlotOrder> orders_;
  Compressor& compressor_;
  CodingChooser chooser_;
  ColumnEncoder encoder_;

  ChunkTable table_;
  Bytes* large_columns_ = nullptr;
  std::vector<uint64_t> cells_;      // the columns in hand, one after another
  std::vector<Values> columns_;      // views of them
  std::vector<uint32_t> positions_;  // of the rows, grouped by type
  std::vector<uint32_t> next_position_;
};

}  // namespace kreel
