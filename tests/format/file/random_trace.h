// Seeded traces of arbitrary events, with a plain account of what was written to compare a read with.
#pragma once

#include <string>
#include <vector>

#include "format/file/read/trace_reader.h"
#include "format/file/write/trace_writer.h"

namespace kreel::test {

// An event with everything spelled out, so that two can be compared.
struct PlainEvent {
  Time time;
  Cpu cpu;
  std::string rest;  // type, task, fields, stack and symbols

  bool operator==(const PlainEvent&) const = default;
};
void PrintTo(const PlainEvent& event, std::ostream* out);

struct StoredFrame {
  FrameHeader header;
  Bytes bytes;
};

class MemorySink final : public FrameSink {
 public:
  void begin(const FileHeader& header) override { file_header = header; }
  void write(const FrameHeader& header, ByteSpan frame) override {
    frames.push_back({header, {frame.begin(), frame.end()}});
  }

  Bytes file() const;
  size_t offset_of(size_t frame) const;

  FileHeader file_header;
  std::vector<StoredFrame> frames;
};

struct RandomTraceShape {
  size_t events = 3000;
  size_t chunk_bytes = 32 << 10;
  uint64_t segment_bytes = 24 << 10;
  bool with_late_events = false;
};

struct RandomTrace {
  explicit RandomTrace(uint64_t seed, RandomTraceShape shape = {});

  MemorySink sink;
  TraceInfo info;
  std::vector<PlainEvent> events;  // by time, then CPU, then the order of writing
  std::vector<Gap> gaps;           // by beginning
  uint64_t late = 0;
  Time end;
};

struct Readback {
  std::vector<PlainEvent> events;
  std::vector<Gap> gaps;
  TraceStatus status;
  bool in_order = true;  // events and gaps together
};

enum class Via { file, pipe };
Readback read_back(ByteSpan file, Via via, ReadOptions options = {});
TraceReader open_bytes(ByteSpan file);

}  // namespace kreel::test
