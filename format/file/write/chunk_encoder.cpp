#include "format/file/write/chunk_encoder.h"

#include <algorithm>
#include <utility>

#include "format/file/codec/varint.h"

namespace kreel {
namespace {

using namespace chunk_layout;

// Smaller columns are compressed together, inside the FlatBuffer.
constexpr size_t kLargeColumnBytes = 512;

uint64_t slot_identity(TypeId type, size_t column) { return (uint64_t{raw(type)} + 1) << 32 | column; }

using Block = std::span<const uint64_t* const>;  // some rows' values

bool all_have(Block rows, uint32_t slot, uint64_t value) {
  uint64_t differences = 0;
#pragma GCC unroll 8
  for (const uint64_t* row : rows) differences |= row[slot] ^ value;
  return differences == 0;
}

void gather(Block rows, uint32_t slot, uint64_t* column) {
#pragma GCC unroll 8
  for (const uint64_t* row : rows) *column++ = row[slot];
}

}  // namespace

EncodedChunk& ChunkEncoder::encode(const StagedEvents& events, std::vector<Gap> gaps) {
  chunk_.table = {};
  chunk_.table.summary = {.gaps = std::move(gaps), .late = events.late()};
  chunk_.large_columns.clear();
  events.put_in_order(order_);
  find_times(events.rows());
  if (events.rows().empty()) return chunk_;
  put_event_columns(events.rows());
  put_strings(events.strings());
  group_by_type(columns_[kSiteColumn]);
  std::span<const uint32_t> rest = by_type_;
  for (const auto& [type, count] : chunk_.table.summary.types) {
    put_slot_columns(events, type, rest.first(count));
    rest = rest.subspan(count);
  }
  return chunk_;
}

void ChunkEncoder::find_times(Rows rows) {
  chunk_.first_time = kEndOfTime;
  chunk_.last_time = {};
  const auto cover = [&](Time first, Time last) {
    chunk_.first_time = std::min(chunk_.first_time, first);
    chunk_.last_time = std::max(chunk_.last_time, last);
  };
  for (const Gap& gap : chunk_.table.summary.gaps) cover(gap.begin, gap.end);
  const uint32_t* position = order_.positions.data();
  for (const CpuRun& run : order_.runs) {
    cover(rows[position[0]].time, rows[position[run.count - 1]].time);
    position += run.count;
  }
}

uint64_t* ChunkEncoder::make_columns(size_t count, size_t rows) {
  if (cell_count_ < count * rows) {
    cell_count_ = count * rows * 5 / 4;  // untouched pages take no memory
    cells_.reset();                      // free first, so that both buffers never exist at once
    cells_ = std::make_unique_for_overwrite<uint64_t[]>(cell_count_);
  }
  columns_.clear();
  for (size_t i = 0; i < count; ++i) columns_.emplace_back(cells_.get() + i * rows, rows);
  return cells_.get();
}

void ChunkEncoder::put_event_columns(Rows rows) {
  const size_t count = rows.size();
  uint64_t* const cells = make_columns(kStringsColumn, count);
  size_t i = 0;
  for (const CpuRun& run : order_.runs) {
    Time previous = chunk_.first_time;
    Duration busy{};
    for (const size_t first = i; i < first + run.count; ++i) {
      const StagedEvents::Row& row = rows[order_.positions[i]];
      const Duration delay = row.time - std::exchange(previous, row.time);
      busy += i > first && row.tid != Tid::idle ? delay : Duration{};
      cells[kSiteColumn * count + i] = row.site();
      cells[kTaskColumn * count + i] = raw(row.task);
      cells[kDelayColumn * count + i] = static_cast<uint64_t>(delay.count());
    }
    chunk_.table.summary.runs.push_back({run.cpu, run.count, run.cpu == Cpu::none ? Duration{} : busy});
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
  chunk_.table.string_count = static_cast<uint32_t>(strings.size());
  put_bytes({}, std::array<ByteSpan, 2>{lengths, text}, false);
}

void ChunkEncoder::group_by_type(Values sites) {
  next_position_.assign(orders_.size(), 0);
  for (const uint64_t site : sites) ++next_position_[site_type(site)];
  uint32_t total = 0;
  for (uint32_t type = 0; type < orders_.size(); ++type) {
    const uint32_t count = std::exchange(next_position_[type], total);
    if (count > 0) chunk_.table.summary.types.push_back({TypeId{type}, count});
    total += count;
  }
  by_type_.resize(sites.size());
  for (size_t i = 0; i < sites.size(); ++i)
    by_type_[next_position_[site_type(sites[i])]++] = order_.positions[i];
}

// Transposes rows into columns, in blocks that fit in the L1 cache. About half of all columns are constant,
// so a column holds only its first row, and is filled in only once a different value appears.
void ChunkEncoder::make_slot_columns(const StagedEvents& events, std::span<const uint32_t> slots,
                                     std::span<const uint32_t> positions) {
  constexpr size_t kBlockRows = 64;
  const Rows rows = events.rows();
  const size_t count = positions.size();
  uint64_t* const cells = make_columns(kFirstSlotKey + slots.size(), count);
  for (size_t k = 0; k < slots.size(); ++k) {
    cells[(kFirstSlotKey + k) * count] = events.values(rows[positions.front()])[slots[k]];
    columns_[kFirstSlotKey + k] = columns_[kFirstSlotKey + k].first(1);
  }
  std::array<const uint64_t*, kBlockRows> room;
  for (size_t first = 0; first < count; first += kBlockRows) {
    const auto block = std::span(room).first(std::min(kBlockRows, count - first));
    for (size_t i = 0; i < block.size(); ++i) {
      const StagedEvents::Row& row = rows[positions[first + i]];
      block[i] = events.values(row);
      __builtin_prefetch(block[i]);
      __builtin_prefetch(block[i] + slots.size());
      cells[first + i] = row.site();
      cells[count + first + i] = static_cast<uint64_t>(int64_t{raw(row.tid)});
    }
    for (size_t k = 0; k < slots.size(); ++k) {
      uint64_t* const column = cells + (kFirstSlotKey + k) * count;
      if (Values& view = columns_[kFirstSlotKey + k]; view.size() < count) {
        if (all_have(block, slots[k], column[0])) continue;
        std::fill_n(column, first, uint64_t{column[0]});
        view = {column, count};
      }
      gather(block, slots[k], column + first);
    }
  }
}

// A constant column is useless for prediction, so later columns get it as an empty key.
void ChunkEncoder::put_slot_columns(const StagedEvents& events, TypeId type,
                                    std::span<const uint32_t> positions) {
  make_slot_columns(events, orders_[raw(type)].slots, positions);
  for (size_t column = kFirstSlotKey; column < columns_.size(); ++column) {
    put_column(slot_identity(type, column), columns_[column], std::span(columns_).first(column));
    if (columns_[column].size() == 1) columns_[column] = {};
  }
}

void ChunkEncoder::put_column(uint64_t identity, Values values, std::span<const Values> keys, bool noise) {
  const Coding coding = chooser_.choose(identity, values, keys, noise);
  put_bytes(coding, encoder_.encode(coding, values, coding.uses_key() ? keys[coding.key] : Values{}), noise);
}

void ChunkEncoder::put_bytes(Coding coding, std::span<const ByteSpan> parts, bool noise) {
  size_t size = 0;
  for (const ByteSpan part : parts) size += part.size();
  const size_t before = chunk_.large_columns.size();
  if (size >= kLargeColumnBytes) {
    compress(parts, noise);
  } else {
    for (const ByteSpan part : parts) append(chunk_.table.small_columns, part);
  }
  chunk_.table.columns.push_back(
      {coding, static_cast<uint32_t>(size), static_cast<uint32_t>(chunk_.large_columns.size() - before)});
}

void ChunkEncoder::compress(std::span<const ByteSpan> parts, bool noise) {
  if (effort_ == Effort::quick) return compressor_.compress(parts, chunk_.large_columns, noise);
  Bytes as_noise, with_matches;
  compressor_.compress(parts, as_noise, true);
  compressor_.compress(parts, with_matches, false);
  append(chunk_.large_columns, as_noise.size() < with_matches.size() ? as_noise : with_matches);
}

}  // namespace kreel
