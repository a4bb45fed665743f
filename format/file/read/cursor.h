// One pass over a trace, in time order. Ties go to gaps first, then to the lower CPU, then to what was
// written first. Its memory depends on the size of a chunk and of a segment's dictionaries, not on the
// file's.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <span>

#include "format/file/frames/frame.h"
#include "format/file/read/trace_status.h"
#include "format/model/chunk_summary.h"
#include "format/model/event.h"
#include "format/model/trace_info.h"

namespace kreel {

class FrameSource;
class SymbolTable;

struct ReadOptions {
  // Events in the range, and gaps that touch it.
  TimeRange range;
  // By TypeId: which events to decode. Empty: all.
  std::vector<bool> types;
  // By TypeId, then by slot: those that will be read. The others then hold anything, even a text's position.
  // Empty, or missing: all.
  std::vector<std::vector<bool>> slots;
  // Gives no events, and of a file reads only the index: quick at any size, but blind to damaged payloads.
  bool index_only = false;
  // If set, a chunk that it refuses gives only its gaps, and is not read if the index describes it. It may be
  // asked about a chunk more than once.
  std::function<bool(const ChunkSummary&)> wants_chunk;
  // Told of each readable chunk that touches the range, in the order of writing.
  std::function<void(Time first, Time last, const ChunkSummary&)> on_chunk;
};

// Some events, or a gap at its beginning, or neither: then only the time has moved on.
struct Step {
  std::span<const Event> events;
  const Gap* gap = nullptr;
  Time time{};  // nothing earlier is to come, but for late events in a pipe
};

// Made by TraceReader::read, and must not outlive that reader.
class Cursor {
 public:
  Cursor(std::shared_ptr<FrameSource> source, TraceId trace_id, const TraceInfo& info, ReadOptions options);
  Cursor(Cursor&&) noexcept;
  ~Cursor();

  // Nothing at the end. What a step points at is valid until the next call. Damage is no error: it becomes
  // a gap, and is listed in status().
  std::optional<Step> next();

  const TraceStatus& status() const;
  // Every symbol read so far.
  const SymbolTable& symbols() const;

 private:
  class State;
  std::unique_ptr<State> state_;
};

}  // namespace kreel
