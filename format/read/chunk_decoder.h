// Turns one chunk's columns into events in time order. It owns what those events point at, and is used for
// chunk after chunk, so that its memory is too.
#pragma once

#include "format/model/event.h"
#include "format/model/trace_info.h"
#include "format/read/frame_source.h"
#include "format/read/segment_dictionary.h"
#include "format/tables/chunk_table.h"

namespace kreel {

class ChunkDecoder {
 public:
  // Only events in `range`, of the types that `wanted` marks, are made. `info` and `wanted` outlive this.
  ChunkDecoder(const TraceInfo& info, const std::vector<bool>& wanted, TimeRange range)
      : info_(info), wanted_(wanted), range_(range) {}

  // On the thread that adds to the dictionary.
  void load(Frame frame, ChunkTable table, std::shared_ptr<SegmentDictionary> dictionary);
  // On any thread. Throws FormatError.
  void decode();

  const Frame& frame() const { return frame_; }
  // By time, then CPU, then the order of writing.
  std::span<const Event> events() const { return events_; }
  size_t memory() const;

 private:
  struct Place {
    Time time;
    uint32_t row;
    uint32_t first_value;
  };
  struct TypeRows {
    bool is_wanted = false;
    uint32_t slot_count = 0;
    uint32_t count = 0;  // that the summary states
    uint32_t seen = 0;
    size_t first_value = 0;
    size_t first_row = 0;  // in rows_by_type_
  };

  void locate_columns();
  ByteSpan column_bytes(size_t column, size_t limit, Bytes& buffer);
  std::span<uint64_t> make_columns(std::vector<uint64_t>& cells, size_t count, size_t rows);
  void decode_column(size_t column, std::span<uint64_t> cells, size_t position, size_t rows);
  void decode_strings();
  void place_events();
  void decode_slots(const EventType& type, size_t first_column);
  void order_by_time();
  void make_events();

  const TraceInfo& info_;
  const std::vector<bool>& wanted_;
  TimeRange range_;

  Frame frame_;
  ChunkTable table_;
  std::shared_ptr<SegmentDictionary> dictionary_;
  size_t known_tasks_ = 0;
  size_t known_stacks_ = 0;

  Decompressor decompressor_;
  ColumnDecoder column_decoder_;
  std::vector<ByteSpan> stored_columns_;
  Bytes column_buffer_;
  size_t row_count_ = 0;
  std::vector<uint64_t> event_cells_;  // the site, task and delay columns
  std::vector<uint64_t> slot_cells_;   // one type's columns
  std::vector<TypeRows> types_;
  std::vector<uint32_t> rows_by_type_;
  std::vector<Place> places_, spare_places_;
  std::vector<size_t> run_starts_;  // in places_

  Bytes text_;
  std::vector<std::string_view> strings_;
  std::vector<uint64_t> values_;
  std::vector<Event> events_;
};

}  // namespace kreel
