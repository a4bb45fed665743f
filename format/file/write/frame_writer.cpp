#include "format/file/write/frame_writer.h"

#include <algorithm>

#include "format/base/error.h"
#include "format/base/limits.h"

namespace kreel {

FrameWriter::FrameWriter(FrameSink& sink, Compressor& compressor, Time start)
    : sink_(sink), compressor_(compressor), watermark_(start) {
  FileHeader header{.trace_id = trace_id_};
  header.seal();
  sink_.begin(header);
}

FrameHeader FrameWriter::blank_header(FrameKind kind) const {
  return {.kind = kind,
          .segment = segment_,
          .sequence = sequence_,
          .first_time = watermark_,
          .last_time = watermark_,
          .watermark = watermark_,
          .horizon = horizon_};
}

void FrameWriter::build(FrameHeader& header, ByteSpan table, ByteSpan large_columns) {
  if (table.size() > limits::kFrameBytes) throw Error("a frame is larger than the trace format allows");
  frame_.resize(sizeof header);
  if (!table.empty()) compressor_.compress(table, frame_);
  header.table_size = static_cast<uint32_t>(frame_.size() - sizeof header);
  append(frame_, large_columns);
  header.seal(trace_id_, ByteSpan(frame_).subspan(sizeof header));
  std::memcpy(frame_.data(), &header, sizeof header);
}

void FrameWriter::emit(const FrameHeader& header, ChunkSummary summary) {
  sink_.write(header, frame_);
  ++sequence_;
  if (!in_segment()) {
    index_.first_watermark = header.watermark;
    index_.first_horizon = header.horizon;
  }
  segment_bytes_ += frame_.size();
  index_memory_ += 2 * sizeof(IndexEntry) + summary.runs.size() * sizeof(CpuRun) +
                   summary.types.size() * sizeof(TypeCount) + summary.gaps.size() * 2 * sizeof(Gap);
  index_.frames.push_back({header.kind, header.flags, static_cast<uint32_t>(frame_.size()), header.first_time,
                           header.last_time, std::move(summary)});
}

void FrameWriter::write(FrameKind kind, ByteSpan table) {
  FrameHeader header = blank_header(kind);
  build(header, table, {});
  emit(header, {});
}

void FrameWriter::write(Events events) {
  watermark_ = events.watermark;
  FrameHeader header = blank_header(FrameKind::events);
  if (!events.table.empty()) {
    header.first_time = events.first_time;
    header.last_time = events.last_time;
    horizon_ = std::max(horizon_, events.last_time);
  }
  header.sample_count = events.sample_count;
  build(header, events.table, events.large_columns);
  emit(header, std::move(events.summary));
}

void FrameWriter::close_segment() {
  write(FrameKind::index, encode_index(index_));
  index_ = {.previous_size = static_cast<uint32_t>(frame_.size())};
  index_memory_ = 0;
  segment_bytes_ = 0;
  ++segment_;
}

const Bytes& FrameWriter::make_end_frame(Time end) {
  FrameHeader header = blank_header(FrameKind::end);
  build(header, encode_end({end, index_.previous_size}), {});
  return frame_;
}

}  // namespace kreel
