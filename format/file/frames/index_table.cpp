#include "format/file/frames/index_table.h"

#include <utility>

#include "format/file/frames/summary_table.h"
#include "schemas/index_generated.h"

namespace kreel {

Bytes encode_index(const IndexPiece& piece) {
  flatbuffers::FlatBufferBuilder builder;
  const auto frames = build_list(builder, piece.frames, [&](const IndexEntry& entry) {
    const bool has_summary = !entry.summary.runs.empty() || !entry.summary.gaps.empty();
    return fb::CreateFrameEntry(builder, raw(entry.kind), entry.flags, entry.size, to_ns(entry.first_time),
                                to_ns(entry.last_time),
                                has_summary ? build_summary(builder, entry.summary) : 0);
  });
  return finish_table(builder, fb::CreateIndex(builder, frames, to_ns(piece.first_watermark),
                                               to_ns(piece.first_horizon), piece.previous_size));
}

IndexPiece decode_index(ByteSpan table, size_t type_count) {
  TableReader reader(table);
  const auto& stored = reader.root<fb::Index>();
  IndexPiece piece{.first_watermark = checked_time(stored.first_watermark()),
                   .first_horizon = checked_time(stored.first_horizon()),
                   .previous_size = stored.previous_size()};
  const auto frames = reader.list(stored.frames());
  if (frames.size() > limits::kSegmentFrames) throw past_limit(limits::kSegmentFrames, "frames in a segment");
  for (const fb::FrameEntry* entry : frames) {
    if (entry->size() < sizeof(FrameHeader) || entry->size() - sizeof(FrameHeader) > limits::kFrameBytes ||
        entry->first_time() > entry->last_time()) {
      throw FormatError("the index has an impossible entry");
    }
    piece.frames.push_back({FrameKind{entry->kind()}, entry->flags(), entry->size(),
                            checked_time(entry->first_time()), checked_time(entry->last_time()),
                            read_summary(reader, entry->summary(), type_count)});
  }
  return piece;
}

Bytes encode_end(const TraceEnd& end) {
  flatbuffers::FlatBufferBuilder builder;
  flatbuffers::Optional<int64_t> dropped_until;
  if (end.dropped_from) dropped_until = to_ns(end.time);
  return finish_table(builder, fb::CreateEnding(builder, to_ns(end.dropped_from.value_or(end.time)),
                                                end.index_size, dropped_until, end.dropped));
}

TraceEnd decode_end(ByteSpan table) {
  const auto& stored = TableReader(table).root<fb::Ending>();
  TraceEnd end{checked_time(stored.time()), stored.index_size(), std::nullopt, stored.dropped()};
  if (stored.dropped_until())
    end.dropped_from = std::exchange(end.time, checked_time(*stored.dropped_until()));
  if (end.dropped_from > end.time || end.dropped > Gap::kMostLost)
    throw FormatError("the trace's end is invalid");
  return end;
}

}  // namespace kreel
