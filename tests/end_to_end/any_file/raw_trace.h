// Writes a trace frame by frame, so that it can hold what TraceWriter never writes.
#pragma once

#include "format/base/file.h"
#include "format/file/frames/chunk_table.h"
#include "format/file/frames/definitions_table.h"
#include "format/file/write/frame_writer.h"
#include "format/model/trace_info.h"

namespace kreel::test {

// All of its events are at one time, so a reader can let none go before it has seen the last.
class RawTrace final : private FrameSink {
 public:
  static constexpr Time kTime{std::chrono::seconds(1)};

  explicit RawTrace(const std::string& path);

  // Until the first frame of a segment. It starts with one CPU, and one type of one slot.
  TraceInfo info;

  // The first of a segment gets a task too.
  void define(Definitions definitions);
  // Events of the first type and the first task, whose slots are all 0.
  ChunkTable chunk(uint32_t events, Cpu cpu = {});
  // `strings` are the bytes of that column, and are compressed apart.
  void add(ChunkTable chunk, ByteSpan strings = {});
  void add_symbols(const Definitions& symbols);
  void add_empty_frame();
  // One with nothing in it but a payload of this size.
  void add_padding(uint32_t bytes);
  void close_segment();
  void finish();

 private:
  FrameWriter& frames();
  void begin(const FileHeader& header) override;
  void write(const FrameHeader& header, ByteSpan frame) override;

  UniqueFd file_;
  TraceId id_{};
  uint32_t definitions_ = 0;
  uint32_t padding_ = 0;
  Compressor compressor_{1};
  FrameWriter frames_{*this, compressor_, kTime};
};

}  // namespace kreel::test
