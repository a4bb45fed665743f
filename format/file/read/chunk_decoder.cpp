#include "format/file/read/chunk_decoder.h"

#include <algorithm>
#include <utility>

#include "format/file/codec/varint.h"

namespace kreel {
namespace {

using namespace chunk_layout;

constexpr uint32_t kNotNeeded = UINT32_MAX;

// A stable merge. It is branchless, because which CPU has the next event is unpredictable.
void merge_by_time(const PackedEvent* left, const PackedEvent* middle, const PackedEvent* end,
                   PackedEvent* out) {
  const PackedEvent* right = middle;
  while (left != middle && right != end) {
    const size_t takes_right = right->time < left->time;
    const std::array sides{left, right};
    *out++ = *sides[takes_right];
    right += takes_right;
    left += 1 - takes_right;
  }
  std::copy(right, end, std::copy(left, middle, out));
}

}  // namespace

void ChunkDecoder::load(Frame frame, ChunkTable table, std::shared_ptr<SegmentDictionary> dictionary) {
  for (const TypeCount& before : table_.summary.types) types_[raw(before.type)] = {};
  frame_ = std::move(frame);
  table_ = std::move(table);
  table_.summary.gaps = std::vector<Gap>();  // the cursor keeps its own copy for the merge
  dictionary_ = std::move(dictionary);
  known_tasks_ = dictionary_->tasks().size();
  known_stacks_ = dictionary_->stacks().size();
  events_.resize(0);
}

void ChunkDecoder::unload() { dictionary_.reset(); }

size_t ChunkDecoder::memory() const {
  constexpr size_t kContexts = 256 << 10;
  return kContexts + frame_.payload.size() + table_.small_columns.size() +
         table_.columns.size() * (sizeof(ChunkTable::Column) + sizeof(ByteSpan)) + text_.capacity() +
         column_buffer_.capacity() + strings_.capacity() * sizeof(std::string_view) +
         types_.size() * sizeof(TypeRows) + events_.memory() + spare_events_.memory() +
         rows_by_type_.memory() + values_.memory() + event_cells_.memory() + slot_cells_.memory();
}

void ChunkDecoder::decode() {
  locate_columns();
  decode_event_columns();
  decode_strings();
  place_events();
  size_t column = kFirstSlotColumn;
  for (const auto& [id, count] : table_.summary.types) {
    if (types_[raw(id)].is_in_range) decode_slots(id, column);
    column += info_.type(id).slot_count;
  }
  order_by_time();
}

// Also lays out where each wanted type's rows and values will go.
void ChunkDecoder::locate_columns() {
  row_count_ = 0;
  // `values_` is padded by kSlotsPerType at both ends, so that reading an unwanted slot stays in bounds.
  size_t columns = kFirstSlotColumn, all_values = 0, values = limits::kSlotsPerType, rows = 0;
  for (const auto& [id, count] : table_.summary.types) {
    const uint32_t slots = info_.type(id).slot_count;
    row_count_ += count;
    columns += slots;
    all_values += count * slots;
    TypeRows& type = types_[raw(id)] = {.count = static_cast<uint32_t>(count)};
    const auto& wanted = wanted_[raw(id)];
    if (!wanted) continue;
    type.is_wanted = true;
    type.first_slot = wanted->first;
    type.width = wanted->width;
    type.first_value = static_cast<uint32_t>(values - wanted->first);
    type.first_row = static_cast<uint32_t>(rows);
    values += count * wanted->width;
    rows += count;
  }
  if (all_values > limits::kChunkValues) throw past_limit(limits::kChunkValues, "slots in a chunk");
  if (columns != table_.columns.size()) throw FormatError("a chunk has the wrong number of columns");
  values_.resize(values + limits::kSlotsPerType);
  rows_by_type_.resize(rows);

  ByteReader small(table_.small_columns), large(frame_.large_columns());
  stored_columns_.clear();
  for (const auto& column : table_.columns) {
    stored_columns_.push_back(column.stored_size == 0 ? small.take(column.size)
                                                      : large.take(column.stored_size));
  }
}

ByteSpan ChunkDecoder::column_bytes(size_t column, size_t limit, Bytes& buffer) {
  if (table_.columns[column].stored_size == 0) return stored_columns_[column];
  decompressor_.decompress(stored_columns_[column], std::min<size_t>(limit, table_.columns[column].size),
                           buffer);
  return buffer;
}

void ChunkDecoder::decode_column(size_t column, Values keys, std::span<uint64_t> values) {
  column_decoder_.decode(table_.columns[column].coding,
                         column_bytes(column, max_column_bytes(values.size()), column_buffer_), keys, values);
}

void ChunkDecoder::decode_event_columns() {
  event_cells_.resize(kStringsColumn * row_count_);
  for (size_t column = 0; column < kStringsColumn; ++column) {
    const Coding coding = table_.columns[column].coding;
    if (coding.uses_key() && coding.key >= column) throw FormatError("a column depends on a later one");
    decode_column(column, coding.uses_key() ? event_column(coding.key) : Values{}, event_column(column));
  }
}

void ChunkDecoder::decode_strings() {
  ByteReader text(column_bytes(kStringsColumn, limits::kFrameBytes, text_));
  if (table_.string_count > std::min(text.remaining(), limits::kChunkValues)) {
    throw FormatError("a chunk has fewer strings than it says");
  }
  ByteReader lengths = text;
  for (uint32_t i = 0; i < table_.string_count; ++i) text.varint();
  strings_.resize(table_.string_count);
  for (std::string_view& string : strings_) string = as_text(text.take(lengths.varint()));
}

// Finds each event's time and its row among those of its type.
void ChunkDecoder::place_events() {
  const uint64_t* const sites = event_column(kSiteColumn).data();
  const uint64_t* const tasks = event_column(kTaskColumn).data();
  const uint64_t* const delays = event_column(kDelayColumn).data();
  uint32_t* const rows_by_type = rows_by_type_.items().data();
  PackedEvent* const events = events_.resize(rows_by_type_.items().size()).data();
  const std::span types(types_);
  const TimeRange range = range_;
  const Time last_time = frame_.header.last_time;
  const size_t known_tasks = known_tasks_, known_stacks = known_stacks_;
  run_starts_.assign(1, 0);
  size_t placed = 0;
  uint32_t row = 0;
  for (const CpuRun run : table_.summary.runs) {
    Time time = frame_.header.first_time;
    for (const uint32_t end = row + run.count; row < end; ++row) {
      const uint32_t id = site_type(sites[row]);
      if (id >= types.size() || types[id].seen == types[id].count ||
          delays[row] > static_cast<uint64_t>((last_time - time).count())) {
        throw FormatError("a chunk's events disagree with its summary");
      }
      time += Duration{static_cast<int64_t>(delays[row])};
      TypeRows& type = types[id];
      const uint32_t position = type.seen++;
      if (!type.is_wanted) continue;
      const uint64_t stack = site_stack(sites[row]);
      if (tasks[row] - 1 >= known_tasks || stack > known_stacks)
        throw FormatError("a reference leads outside its dictionary");
      rows_by_type[type.first_row + position] = row;
      if (!range.contains(time)) continue;
      type.is_in_range = true;
      events[placed++] = {time,
                          type.first_value + position * type.width,
                          static_cast<uint32_t>(tasks[row]),
                          static_cast<uint32_t>(stack),
                          static_cast<uint16_t>(id),
                          static_cast<int16_t>(run.cpu)};
    }
    if (placed > run_starts_.back()) run_starts_.push_back(placed);
  }
  events_.resize(placed);
}

// Marks the columns to decode: the wanted ones, and those that they are predicted from.
void ChunkDecoder::choose_slot_columns(const WantedSlots& wanted, size_t first_column) {
  cells_of_.assign(kFirstSlotKey + wanted.order.slots.size(), kNotNeeded);
  for (const uint32_t column : wanted.columns) cells_of_[kFirstSlotKey + column] = 0;
  uint32_t needed = 0;
  for (size_t key = cells_of_.size(); key-- > 0;) {
    if (cells_of_[key] == kNotNeeded) continue;
    cells_of_[key] = needed++;
    if (key < kFirstSlotKey) continue;
    const Coding coding = table_.columns[first_column + key - kFirstSlotKey].coding;
    if (!coding.uses_key()) continue;
    if (coding.key >= key) throw FormatError("a column depends on a later one");
    cells_of_[coding.key] = 0;
  }
}

void ChunkDecoder::fill_key(size_t key, const TypeRows& layout, std::span<uint64_t> cells) const {
  const uint32_t* const rows = rows_by_type_.items().data() + layout.first_row;
  const uint64_t* const from = event_column(key == 0 ? kSiteColumn : kTaskColumn).data();
  if (key == 0) {
    for (size_t i = 0; i < cells.size(); ++i) cells[i] = from[rows[i]];
    return;
  }
  const StableList<Task>& tasks = dictionary_->tasks();
  for (size_t i = 0; i < cells.size(); ++i)
    cells[i] = static_cast<uint64_t>(int64_t{raw(tasks[from[rows[i]]].tid)});
}

void ChunkDecoder::decode_slots(TypeId type, size_t first_column) {
  const TypeRows& layout = types_[raw(type)];
  const WantedSlots& wanted = *wanted_[raw(type)];
  const size_t rows = layout.count;
  choose_slot_columns(wanted, first_column);
  const auto unneeded = static_cast<size_t>(std::ranges::count(cells_of_, kNotNeeded));
  const auto all_cells = slot_cells_.resize((cells_of_.size() - unneeded) * rows);
  const auto cells = [&](size_t key) { return all_cells.subspan(cells_of_[key] * rows, rows); };

  for (size_t key = 0; key < cells_of_.size(); ++key) {
    if (cells_of_[key] == kNotNeeded) continue;
    if (key < kFirstSlotKey) {
      fill_key(key, layout, cells(key));
      continue;
    }
    const size_t position = key - kFirstSlotKey;
    const Coding coding = table_.columns[first_column + position].coding;
    decode_column(first_column + position, coding.uses_key() ? cells(coding.key) : Values{}, cells(key));
    if (position >= wanted.order.first_text && std::ranges::max(cells(key)) >= strings_.size())
      throw FormatError("a field refers past its chunk's strings");
  }

  // Transposes the columns into rows, in blocks that are small enough to stay in the L1 cache.
  const size_t width = wanted.width, block = std::max<size_t>(8, 2048 / std::max<size_t>(width, 1));
  for (size_t begin = 0; begin < rows; begin += block) {
    const size_t end = std::min(rows, begin + block);
    for (const uint32_t column : wanted.columns) {
      const uint64_t* const from = cells(kFirstSlotKey + column).data();
      uint64_t* const to = values_.items().data() + layout.first_value + wanted.order.slots[column];
      for (size_t i = begin; i < end; ++i) to[i * width] = from[i];
    }
  }
}

// Merges neighbouring runs until one is left. The merge is stable, so on a tie the lower CPU comes first.
void ChunkDecoder::order_by_time() {
  const size_t runs = run_starts_.size() - 1;
  const auto start = [&](size_t run) { return run_starts_[std::min(run, runs)]; };
  for (size_t width = 1; width < runs; width *= 2) {
    const PackedEvent* const from = events_.items().data();
    PackedEvent* const to = spare_events_.resize(events_.items().size()).data();
    for (size_t i = 0; i < runs; i += 2 * width)
      merge_by_time(from + start(i), from + start(i + width), from + start(i + 2 * width), to + start(i));
    std::swap(events_, spare_events_);
  }
}

void ChunkDecoder::unpack(std::span<const PackedEvent> packed, Event* events) const {
  const uint64_t* const values = values_.items().data();
  const std::string_view* const strings = strings_.data();
  const EventType* const types = info_.types.data();
  SegmentDictionary& dictionary = *dictionary_;
  for (const PackedEvent& one : packed) {
    Event& event = *events++;
    event.time = one.time;
    event.type = types + one.type;
    event.task = &dictionary.tasks()[one.task];
    event.stack = one.stack == 0 ? nullptr : &dictionary.stacks()[one.stack];
    event.record.values = values + one.first_value;
    // The values were decoded on another core, so they are not in this core's cache.
    __builtin_prefetch(event.record.values + types_[one.type].first_slot);
    event.record.strings = strings;
    event.symbols = &dictionary;
    event.cpu = one.cpu();
  }
}

}  // namespace kreel
