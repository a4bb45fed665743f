// Turns staged rows into compressed columns.
#pragma once

#include "format/file/codec/coding_chooser.h"
#include "format/file/frames/chunk_table.h"
#include "format/file/write/staged_events.h"

namespace kreel {

struct EncodedChunk {
  ChunkTable table;     // with its runs, types and columns
  Bytes large_columns;  // the columns that are compressed separately
  Time first_time = kEndOfTime;
  Time last_time{};
};

class ChunkEncoder {
 public:
  // `orders` has one entry for each type, and outlives this.
  ChunkEncoder(std::span<const chunk_layout::SlotOrder> orders, Compressor& compressor, Effort effort)
      : orders_(orders), compressor_(compressor), effort_(effort), chooser_(effort) {}

  // Encodes `events` and `gaps` as one chunk. The result is valid until the next call.
  EncodedChunk& encode(const StagedEvents& events, std::vector<Gap> gaps);

 private:
  using Rows = std::span<const StagedEvents::Row>;

  void find_times(Rows rows);
  void put_event_columns(Rows rows);
  void put_strings(const std::deque<std::string>& strings);
  void group_by_type(Values sites);
  void make_slot_columns(const StagedEvents& events, std::span<const uint32_t> slots,
                         std::span<const uint32_t> positions);
  void put_slot_columns(const StagedEvents& events, TypeId type, std::span<const uint32_t> positions);
  void put_column(uint64_t identity, Values values, std::span<const Values> keys, bool noise = false);
  void put_bytes(Coding coding, std::span<const ByteSpan> parts, bool noise);
  void compress(std::span<const ByteSpan> parts, bool noise);
  uint64_t* make_columns(size_t count, size_t rows);

  std::span<const chunk_layout::SlotOrder> orders_;
  Compressor& compressor_;
  Effort effort_;
  CodingChooser chooser_;
  ColumnEncoder encoder_;

  EncodedChunk chunk_;
  StagedEvents::Order order_;
  std::unique_ptr<uint64_t[]> cells_;  // the columns being encoded, one after another
  size_t cell_count_ = 0;
  std::vector<Values> columns_;    // views into cells_
  std::vector<uint32_t> by_type_;  // the rows' positions, grouped by type
  std::vector<uint32_t> next_position_;
};

}  // namespace kreel
