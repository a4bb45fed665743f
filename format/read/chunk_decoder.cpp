#include "format/read/chunk_decoder.h"

#include <algorithm>

#include "format/codec/chunk_layout.h"
#include "format/codec/varint.h"

namespace kreel {

using namespace chunk_layout;

void ChunkDecoder::load(Frame frame, ChunkTable table, std::shared_ptr<SegmentDictionary> dictionary) {
  frame_ = std::move(frame);
  table_ = std::move(table);
  dictionary_ = std::move(dictionary);
  known_tasks_ = dictionary_->tasks().size();
  known_stacks_ = dictionary_->stacks().size();
  events_.clear();
}

size_t ChunkDecoder::memory() const {
  constexpr size_t kContexts = 256 << 10;
  return kContexts + frame_.payload.size() + text_.capacity() + column_buffer_.capacity() +
         strings_.capacity() * sizeof(std::string_view) +
         events_.capacity() * (sizeof(Event) + 2 * sizeof(Place)) +
         (values_.capacity() + event_cells_.capacity() + slot_cells_.capacity()) * sizeof(uint64_t);
}

void ChunkDecoder::decode() {
  locate_columns();
  const auto cells = make_columns(event_cells_, kStringsColumn, row_count_);
  for (size_t column = 0; column < kStringsColumn; ++column) decode_column(column, cells, column, row_count_);
  decode_strings();
  place_events();
  size_t column = kFirstSlotColumn;
  for (const auto& [id, count] : table_.summary.types) {
    if (wanted_[raw(id)]) decode_slots(info_.type(id), column);
    column += info_.type(id).slot_count;
  }
  order_by_time();
  make_events();
}

// Also lays out where each wanted type's rows and values will go.
void ChunkDecoder::locate_columns() {
  types_.assign(info_.types.size(), {});
  row_count_ = 0;
  size_t columns = kFirstSlotColumn, all_values = 0, values = 0, rows = 0;
  for (const auto& [id, count] : table_.summary.types) {
    const uint32_t slots = info_.type(id).slot_count;
    const bool is_wanted = wanted_[raw(id)];
    types_[raw(id)] = {is_wanted, slots, static_cast<uint32_t>(count), 0, values, rows};
    row_count_ += count;
    columns += slots;
    all_values += count * slots;
    values += is_wanted ? count * slots : 0;
    rows += is_wanted ? count : 0;
  }
  if (all_values > limits::kChunkValues) throw FormatError("a chunk has more values than the format allows");
  if (columns != table_.columns.size()) throw FormatError("a chunk has the wrong number of columns");
  values_.resize(values);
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

std::span<uint64_t> ChunkDecoder::make_columns(std::vector<uint64_t>& cells, size_t count, size_t rows) {
  if (cells.size() < count * rows) cells.resize(count * rows);
  return cells;
}

// `cells` holds columns of `rows` values; this one goes at `position`, and those before it are its keys.
void ChunkDecoder::decode_column(size_t column, std::span<uint64_t> cells, size_t position, size_t rows) {
  const Coding coding = table_.columns[column].coding;
  if (coding.uses_key() && coding.key >= position) throw FormatError("a column depends on a later one");
  const Values keys = coding.uses_key() ? cells.subspan(coding.key * rows, rows) : Values{};
  column_decoder_.decode(coding, column_bytes(column, max_column_bytes(rows), column_buffer_), keys,
                         cells.subspan(position * rows, rows));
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

// Finds each event's time and its row among those of its type. The delay column becomes one of CPUs.
void ChunkDecoder::place_events() {
  const uint64_t* sites = event_cells_.data() + kSiteColumn * row_count_;
  uint64_t* delays = event_cells_.data() + kDelayColumn * row_count_;
  places_.resize(rows_by_type_.size());
  run_starts_.assign(1, 0);
  size_t placed = 0;
  uint32_t row = 0;
  for (const CpuRun& run : table_.summary.runs) {
    Time time = frame_.header.first_time;
    for (const uint32_t end = row + run.count; row < end; ++row) {
      const uint32_t id = site_type(sites[row]);
      if (id >= types_.size() || types_[id].seen == types_[id].count ||
          delays[row] > static_cast<uint64_t>((frame_.header.last_time - time).count())) {
        throw FormatError("a chunk's events disagree with its summary");
      }
      time += Duration{static_cast<int64_t>(std::exchange(delays[row], raw(run.cpu)))};
      TypeRows& type = types_[id];
      const size_t position = type.seen++;
      if (!type.is_wanted) continue;
      rows_by_type_[type.first_row + position] = row;
      if (range_.contains(time)) {
        places_[placed++] = {time, row, static_cast<uint32_t>(type.first_value + position * type.slot_count)};
      }
    }
    if (placed > run_starts_.back()) run_starts_.push_back(placed);
  }
  places_.resize(placed);
}

void ChunkDecoder::decode_slots(const EventType& type, size_t first_column) {
  const TypeRows& layout = types_[raw(type.id)];
  const SlotOrder order(type);
  const size_t rows = layout.count, width = order.slots.size();
  const auto cells = make_columns(slot_cells_, kFirstSlotKey + width, rows);
  for (size_t i = 0; i < rows; ++i) {
    const uint32_t row = rows_by_type_[layout.first_row + i];
    const Task& task = dictionary_->tasks().at(event_cells_[kTaskColumn * row_count_ + row], known_tasks_);
    cells[i] = event_cells_[kSiteColumn * row_count_ + row];
    cells[rows + i] = static_cast<uint64_t>(int64_t{raw(task.tid)});
  }
  for (size_t k = 0; k < width; ++k) {
    decode_column(first_column + k, cells, kFirstSlotKey + k, rows);
    if (k >= order.first_text &&
        std::ranges::max(cells.subspan((kFirstSlotKey + k) * rows, rows)) >= strings_.size()) {
      throw FormatError("a field refers past its chunk's strings");
    }
  }
  const uint64_t* columns = cells.data() + kFirstSlotKey * rows;
  uint64_t* values = values_.data() + layout.first_value;
  for (size_t i = 0; i < rows; ++i, values += width) {
    for (size_t k = 0; k < width; ++k) values[order.slots[k]] = columns[k * rows + i];
  }
}

// Merges neighbouring runs until one is left. Runs are by rising CPU and the merge is stable.
void ChunkDecoder::order_by_time() {
  const size_t runs = run_starts_.size() - 1;
  for (size_t width = 1; width < runs; width *= 2) {
    spare_places_.resize(places_.size());
    const auto start = [&](size_t run) { return run_starts_[std::min(run, runs)]; };
    for (size_t i = 0; i < runs; i += 2 * width) {
      const Place* from = places_.data();
      std::merge(from + start(i), from + start(i + width), from + start(i + width),
                 from + start(i + 2 * width), spare_places_.data() + start(i),
                 [](const Place& a, const Place& b) { return a.time < b.time; });
    }
    places_.swap(spare_places_);
  }
}

void ChunkDecoder::make_events() {
  const uint64_t* sites = event_cells_.data() + kSiteColumn * row_count_;
  const uint64_t* tasks = event_cells_.data() + kTaskColumn * row_count_;
  const uint64_t* cpus = event_cells_.data() + kDelayColumn * row_count_;
  events_.reserve(places_.size());
  for (const auto& [time, row, first_value] : places_) {
    const uint64_t stack = site_stack(sites[row]);
    events_.push_back({.time = time,
                       .type = &info_.types[site_type(sites[row])],
                       .task = &dictionary_->tasks().at(tasks[row], known_tasks_),
                       .stack = stack == 0 ? nullptr : &dictionary_->stacks().at(stack, known_stacks_),
                       .record = {values_.data() + first_value, strings_.data()},
                       .symbols = dictionary_.get(),
                       .cpu = static_cast<Cpu>(cpus[row])});
  }
}

}  // namespace kreel
