// Traces in memory.
#pragma once

#include "format/file/read/trace_reader.h"
#include "format/file/write/frame_sink.h"

namespace kreel::fuzz {

struct MemorySink final : FrameSink {
  void begin(const FileHeader& header) override { append(bytes, bytes_of(header)); }
  void write(const FrameHeader& /*header*/, ByteSpan frame) override { append(bytes, frame); }

  Bytes bytes;
};

UniqueFd memory_file(ByteSpan bytes);
TraceReader open_as_file(ByteSpan bytes);
// Of no more than a pipe can hold, which is 1 MiB.
TraceReader open_as_pipe(ByteSpan bytes);

// A few bytes can stand for a million events. That is valid, but leaves no time for other inputs.
bool is_quick_to_replay(const TraceReader& file);

// Reads every byte that an event points at, in the slots that `options` ask for, and returns their hash.
uint64_t digest(const Event& event, const ReadOptions& options = {});

struct Reading {
  uint64_t events = 0;
  uint64_t digest = 0;  // of all the events, in order
  bool is_in_order = true;
  bool is_damaged = false;
};
// Reads with `options`, and counts the events and slots that `counted` ask for.
Reading read_through(const TraceReader& trace, const ReadOptions& options = {},
                     const ReadOptions& counted = {});

}  // namespace kreel::fuzz
