#include "raw_trace.h"

#include <fcntl.h>

#include "format/base/limits.h"
#include "format/file/codec/chunk_layout.h"
#include "format/file/frames/segment_table.h"

namespace kreel::test {

RawTrace::RawTrace(const std::string& path)
    : info{.start = kTime, .cpus = {Cpu{0}}}, file_(open_file(path, O_WRONLY | O_CREAT | O_TRUNC)) {
  EventType type{.name = "test:event"};
  type.add_field({.name = "number", .c_type = "u64"});
  info.add_type(std::move(type));
}

FrameWriter& RawTrace::frames() {
  if (!frames_.in_segment()) frames_.write(FrameKind::segment, encode_segment(info));
  return frames_;
}

void RawTrace::define(Definitions definitions) {
  definitions.ordinal = definitions_++;
  if (definitions.ordinal == 0) definitions.tasks.push_back({Pid{1}, Tid{1}});
  frames().write(FrameKind::definitions, encode_definitions(definitions));
}

ChunkTable RawTrace::chunk(uint32_t events, Cpu cpu) {
  using namespace chunk_layout;
  if (definitions_ == 0) define({});
  ChunkTable table{.definitions = definitions_,
                   .summary = {.runs = {{cpu, events}}, .types = {{TypeId{0}, events}}}};
  table.columns.assign(kFirstSlotColumn + info.types[0].slot_count, {{Predictor::constant}, 1});
  table.small_columns.resize(table.columns.size() - 1);  // a byte for each but the strings
  table.small_columns[kTaskColumn] = 2;                  // 1, in zigzag
  return table;
}

void RawTrace::add(ChunkTable chunk, ByteSpan strings) {
  Bytes packed;
  if (!strings.empty()) compressor_.compress(strings, packed);
  chunk.columns[chunk_layout::kStringsColumn] = {
      {}, static_cast<uint32_t>(strings.size()), static_cast<uint32_t>(packed.size())};
  const Bytes table = encode_chunk_table(chunk);
  const ChunkSummary summary{.runs = chunk.summary.runs, .types = chunk.summary.types};
  frames().write({kTime, kTime, kTime, summary.runs[0].count, table, packed, summary});
}

void RawTrace::add_symbols(const Definitions& symbols) {
  frames().write(FrameKind::symbols, encode_definitions(symbols));
}

void RawTrace::add_empty_frame() { frames().write({.watermark = kTime}); }

void RawTrace::add_padding(uint32_t bytes) {
  constexpr FrameKind kOptional{1000};
  FrameWriter& writer = frames();
  padding_ = bytes;
  writer.write(kOptional, {});
}

void RawTrace::close_segment() {
  frames().close_segment();
  definitions_ = 0;
}

void RawTrace::finish() {
  if (frames_.in_segment() || frames_.segment() == 0) close_segment();
  write_all(file_.get(), frames_.make_end_frame(kTime), "the trace");
}

void RawTrace::begin(const FileHeader& header) {
  id_ = header.trace_id;
  write_all(file_.get(), bytes_of(header), "the trace");
}

void RawTrace::write(const FrameHeader& header, ByteSpan frame) {
  if (padding_ == 0) return write_all(file_.get(), frame, "the trace");
  const Bytes payload(std::exchange(padding_, 0));
  FrameHeader padded = header;
  // Sealing refuses what is past the limit, so the size and the header's checksum are put right after it.
  padded.seal(id_, ByteSpan(payload).first(std::min(payload.size(), limits::kFrameBytes)));
  padded.payload_size = static_cast<uint32_t>(payload.size());
  padded.checksum ^= raw(padded.implied_trace_id()) ^ raw(id_);
  write_all(file_.get(), bytes_of(padded), "the trace");
  write_all(file_.get(), payload, "the trace");
}

}  // namespace kreel::test
