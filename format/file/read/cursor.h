// One pass over a trace, in time order. At equal times, gaps come first, then the lower CPU, then whatever
// was written first. Memory use depends on the size of chunks and dictionaries, not of the file.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <span>

#include "format/file/frames/frame.h"
#include "format/file/read/placement.h"
#include "format/file/read/trace_status.h"
#include "format/model/chunk_summary.h"
#include "format/model/event.h"
#include "format/model/trace_info.h"

namespace kreel {

class CgroupPool;
class FrameSource;
class SymbolTable;

struct ReadOptions {
  // Events in the range, and gaps that touch it.
  TimeRange range;
  // Which event types to decode, indexed by TypeId. If empty, all of them.
  std::vector<bool> types;
  // Which slots the caller will read, indexed by TypeId and slot. An empty or missing entry means all. The
  // other slots hold garbage, so an unwanted text field must not be looked up.
  std::vector<std::vector<bool>> slots;
  // Delivers no events, and reads only a file's index. Fast at any size, but misses damaged payloads.
  bool index_only = false;
  // An optional filter. A chunk that it rejects delivers only its gaps, and is not read at all if the index
  // has its summary. It may be called more than once for a chunk.
  std::function<bool(const ChunkSummary&)> wants_chunk;
  // Called for each readable chunk that overlaps the range, in the order of writing.
  std::function<void(Time first, Time last, const ChunkSummary&)> on_chunk;
};

// A batch of events, or a gap (delivered at its start time). With neither, only the time has advanced.
struct Step {
  std::span<const Event> events;
  const Gap* gap = nullptr;
  Time time{};  // later steps hold nothing earlier, except for late events in a pipe
};

// Made by TraceReader::read, and must not outlive that reader.
class Cursor {
 public:
  // A pass over one file or pipe, or over several files.
  class Pass {
   public:
    virtual ~Pass() = default;
    virtual std::optional<Step> next() = 0;
    virtual const TraceStatus& status() const = 0;
  };

  // What the files of one recording share in a pass.
  struct Names {
    std::shared_ptr<SymbolTable> symbols;
    CgroupPool& cgroups;
  };

  Cursor(std::shared_ptr<FrameSource> source, TraceId trace_id, const TraceInfo& info, const Names& names,
         ReadOptions options, Placement placement = {});
  Cursor(std::unique_ptr<Pass> pass, const Names& names) : symbols_(names.symbols), pass_(std::move(pass)) {}

  // Returns nothing at the end. A step's pointers are valid until the next call. Damage does not throw: it
  // becomes a gap, and is listed in status().
  std::optional<Step> next() { return pass_->next(); }

  const TraceStatus& status() const { return pass_->status(); }
  // Every symbol read so far.
  const SymbolTable& symbols() const { return *symbols_; }

 private:
  class State;

  std::shared_ptr<SymbolTable> symbols_;
  std::unique_ptr<Pass> pass_;
};

}  // namespace kreel
