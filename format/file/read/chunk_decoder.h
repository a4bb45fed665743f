// Turns one chunk's columns into events in time order. The decoder owns the data that the events point at. It
// is reused for many chunks, to avoid allocating that memory again.
#pragma once

#include <optional>

#include "format/file/frames/chunk_table.h"
#include "format/file/read/frame_source.h"
#include "format/file/read/segment_dictionary.h"
#include "format/file/read/wanted_slots.h"
#include "format/file/read/work_array.h"
#include "format/model/event.h"
#include "format/model/trace_info.h"

namespace kreel {

// Indexed by TypeId. An entry is empty if events of that type are not wanted.
using WantedTypes = std::vector<std::optional<WantedSlots>>;

// A compact Event. A whole chunk of Events would not fit in the CPU cache, so they are unpacked on demand.
struct PackedEvent {
  Time time;
  uint32_t first_value;
  uint32_t task;
  uint32_t stack;
  uint16_t type;
  int16_t short_cpu;  // Cpu::none is -1

  Cpu cpu() const { return static_cast<Cpu>(int32_t{short_cpu}); }
};
static_assert(limits::kCpus <= INT16_MAX && limits::kEventTypes <= UINT16_MAX);

class ChunkDecoder {
 public:
  // Produces only the wanted events in `range`. `info` and `wanted` must outlive the decoder.
  ChunkDecoder(const TraceInfo& info, const WantedTypes& wanted, TimeRange range)
      : info_(info), wanted_(wanted), range_(range), types_(info.types.size()) {}

  // Call this on the thread that adds to the dictionary.
  void load(Frame frame, ChunkTable table, std::shared_ptr<SegmentDictionary> dictionary);
  // May run on any thread. Throws FormatError.
  void decode();
  // Releases the dictionary. Call this when the events are no longer needed.
  void unload();

  const Frame& frame() const { return frame_; }
  // Sorted by time, then CPU, then the order of writing.
  std::span<const PackedEvent> events() const { return events_.items(); }
  // `packed` is a part of events(), and `events` must have room for as many.
  void unpack(std::span<const PackedEvent> packed, Event* events) const;
  // In bytes, not counting the dictionary.
  size_t memory() const;
  const SegmentDictionary& dictionary() const { return *dictionary_; }

 private:
  struct TypeRows {
    bool is_wanted = false;
    bool is_in_range = false;
    uint32_t first_slot = 0;  // the first slot that is stored in each row
    uint32_t width = 0;
    uint32_t count = 0;  // events of this type, according to the summary
    uint32_t seen = 0;
    uint32_t first_value = 0;  // the index in values_ that slot 0 of the first row would have
    uint32_t first_row = 0;    // in rows_by_type_
  };

  void locate_columns();
  ByteSpan column_bytes(size_t column, size_t limit, Bytes& buffer);
  void decode_column(size_t column, Values keys, std::span<uint64_t> values);
  void decode_event_columns();
  void decode_strings();
  void place_events();
  void decode_slots(TypeId type, size_t first_column);
  void choose_slot_columns(const WantedSlots& wanted, size_t first_column);
  void fill_key(size_t key, const TypeRows& layout, std::span<uint64_t> cells) const;
  void order_by_time();

  std::span<uint64_t> event_column(size_t column) const {
    return event_cells_.items().subspan(column * row_count_, row_count_);
  }

  const TraceInfo& info_;
  const WantedTypes& wanted_;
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
  WorkArray<uint64_t> event_cells_;  // the site, task and delay columns
  WorkArray<uint64_t> slot_cells_;   // the needed columns of the current type
  std::vector<uint32_t> cells_of_;   // by key number: which column of slot_cells_, if any
  std::vector<TypeRows> types_;
  WorkArray<uint32_t> rows_by_type_;
  std::vector<size_t> run_starts_;  // in events_

  Bytes text_;
  std::vector<std::string_view> strings_;
  WorkArray<uint64_t> values_;
  WorkArray<PackedEvent> events_, spare_events_;
};

}  // namespace kreel
