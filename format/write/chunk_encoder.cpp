#include "format/write/chunk_encoder.h"

#include <utility>

#include "format/codec/varint.h"

namespace kreel {
namespace {

using namespace chunk_layout;

// Smaller columns are compressed together, inside the FlatBuffer.
constexpr size_t kLargeColumnBytes = 512;

uint64_t slot_identity(TypeId type, size_t column) { return (uint64_t{raw(type)} + 1) << 32 | column; }

}  // namespace

ChunkTable ChunkEncoder::encode(const StagedEvents& events, Time first_time, Bytes& large_columns) {
  if (events.rows().empty()) return {};
  large_columns_ = &large_columns;
  put_event_columns(events.rows(), first_time);
  put_strings(events.strings());
  group_by_type(events.rows());
  std::span<const uint32_t> rest = positions_;
  for (const auto& [type, count] : table_.summary.types) {
    put_slot_columns(events, type, rest.first(count));
    rest = rest.subspan(count);
  }
  return std::exchange(table_, {});
}

std::span<uint64_t> ChunkEncoder::make_columns(size_t count, size_t rows) {
  if (cells_.size() < count * rows) {
    cells_ = {};  // first, so that the old and the new are never held together
    cells_.resize(count * rows);
  }
  columns_.clear();
  for (size_t i = 0; i < count; ++i) columns_.emplace_back(cells_.data() + i * rows, rows);
  return cells_;
}

void ChunkEncoder::put_event_columns(Rows rows, Time first_time) {
  const size_t count = rows.size();
  const auto cells = make_columns(kStringsColumn, count);
  auto& runs = table_.summary.runs;
  Time previous;
  for (size_t i = 0; i < count; ++i) {
    const auto& row = rows[i];
    if (runs.empty() || runs.back().cpu != row.cpu) {
      runs.push_back({.cpu = row.cpu});
      previous = first_time;
    }
    const Duration delay = row.time - std::exchange(previous, row.time);
    if (runs.back().count++ > 0 && row.tid != Tid::idle && row.cpu != Cpu::none) runs.back().busy += delay;
    cells[kSiteColumn * count + i] = row.site;
    cells[kTaskColumn * count + i] = row.task;
    cells[kDelayColumn * count + i] = static_cast<uint64_t>(delay.count());
  }
  const std::span<const Values> columns = columns_;
  for (size_t column = 0; column < kStringsColumn; ++column) {
    put_column(column, columns[column], columns.first(column), column == kDelayColumn);
  }
}

void ChunkEncoder::put_strings(const std::deque<std::string>& strings) {
  Bytes lengths, text;
  for (const std::string& string : strings) {
    put_varint(lengths, string.size());
    append(text, as_byte_span(string));
  }
  table_.string_count = static_cast<uint32_t>(strings.size());
  put_bytes({}, std::array<ByteSpan, 2>{lengths, text}, false);
}

void ChunkEncoder::group_by_type(Rows rows) {
  next_position_.assign(orders_.size(), 0);
  for (const auto& row : rows) ++next_position_[site_type(row.site)];
  uint32_t total = 0;
  for (uint32_t type = 0; type < orders_.size(); ++type) {
    const uint32_t count = std::exchange(next_position_[type], total);
    if (count > 0) table_.summary.types.push_back({TypeId{type}, count});
    total += count;
  }
  positions_.resize(rows.size());
  for (uint32_t i = 0; i < rows.size(); ++i) positions_[next_position_[site_type(rows[i].site)]++] = i;
}

void ChunkEncoder::put_slot_columns(const StagedEvents& events, TypeId type,
                                    std::span<const uint32_t> positions) {
  const std::span<const uint32_t> slots = orders_[raw(type)].slots;
  const size_t count = positions.size();
  const auto cells = make_columns(kFirstSlotKey + slots.size(), count);
  for (size_t i = 0; i < count; ++i) {
    const auto& row = events.rows()[positions[i]];
    const uint64_t* values = events.values() + row.first_value;
    cells[i] = row.site;
    cells[count + i] = static_cast<uint64_t>(int64_t{raw(row.tid)});
    for (size_t k = 0; k < slots.size(); ++k) cells[(kFirstSlotKey + k) * count + i] = values[slots[k]];
  }
  const std::span<const Values> columns = columns_;
  for (size_t column = kFirstSlotKey; column < columns.size(); ++column) {
    put_column(slot_identity(type, column), columns[column], columns.first(column));
  }
}

void ChunkEncoder::put_column(uint64_t identity, Values values, std::span<const Values> keys, bool noise) {
  const Coding coding = chooser_.choose(identity, values, keys, noise);
  put_bytes(coding, encoder_.encode(coding, values, coding.uses_key() ? keys[coding.key] : Values{}), noise);
}

void ChunkEncoder::put_bytes(Coding coding, std::span<const ByteSpan> parts, bool noise) {
  size_t size = 0;
  for (const ByteSpan part : parts) size += part.size();
  const size_t before = large_columns_->size();
  if (size >= kLargeColumnBytes) {
    compressor_.compress(parts, *large_columns_, noise);
  } else {
    for (const ByteSpan part : parts) append(table_.small_columns, part);
  }
  table_.columns.push_back(
      {coding, static_cast<uint32_t>(size), static_cast<uint32_t>(large_columns_->size() - before)});
}

}  // namespace kreel
