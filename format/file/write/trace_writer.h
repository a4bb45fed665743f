// Turns events into frames. Callers hand over whole values; the writer interns them, and restates in each
// segment exactly the tasks, stacks, mappings and symbols that the segment's events use.
#pragma once

#include <functional>
#include <memory>
#include <span>

#include "format/file/codec/effort.h"
#include "format/file/write/frame_sink.h"
#include "format/model/gap.h"
#include "format/model/notes.h"
#include "format/model/stack.h"
#include "format/model/task.h"
#include "format/model/trace_info.h"

namespace kreel {

class StagedEvents;

// A stack as the kernel gives it, innermost first and without context markers.
struct CallChain {
  std::span<const uint64_t> kernel;
  std::span<const uint64_t> user;
  const AddressSpace* space = nullptr;  // of the process, for `user`; null if unknown
  bool is_truncated = false;            // it reached the limit on depth
};

// Valid while the writer's segment() stays the same. Any call but intern and describe may change that.
enum class StackRef : uint32_t { none = 0 };
enum class TaskRef : uint32_t {};

struct NewEvent {
  Time time{};
  Cpu cpu{};
  TypeId type{};
  const Task* task = nullptr;
  StackRef stack = StackRef::none;
  Record record;
};

struct WriterOptions {
  // A chunk closes when its events take this much memory, or with several lanes, an equal share of it. Even
  // random bytes grow by under half in the file.
  size_t chunk_bytes = size_t{8} << 20;
  // A segment closes after the chunk that passes any of these.
  uint64_t segment_bytes = uint64_t{8} << 20;  // in the file
  size_t dictionary_bytes = size_t{16} << 20;  // in memory
  Duration segment_duration = std::chrono::minutes(10);
  int compression_level = 3;
  Effort effort = Effort::quick;

  // See TraceWriter::lane. `in_parallel` calls a job with each number below a count, on any threads, and
  // returns when all are done. Without it, lanes are compressed one after another.
  size_t lanes = 1;
  std::function<void(size_t count, const std::function<void(size_t)>& job)> in_parallel;

  // Asked once per segment about each address in a stack or in a field with a pointee. May be null.
  SymbolSource* symbols = nullptr;
  // Read at the start of each segment, as the calendar can be set while recording. May be empty.
  std::function<WallClock()> wall_clock;

  // An upper bound on the memory that a writer with these options takes.
  size_t memory_needed() const;
};

// Not thread-safe. Whatever the sink throws passes through, and the writer is then of no further use.
class TraceWriter {
 public:
  // Writes the file header and opens the first segment. Adds the note types that `info` lacks.
  TraceWriter(FrameSink& sink, TraceInfo info, WriterOptions options = {});
  ~TraceWriter();

  const TraceInfo& info() const;
  // The number of the segment that the next event goes into.
  uint32_t segment() const;
  // Whether the recording is aimed at this process or, by the notes so far, at an ancestor of it.
  bool is_in_scope(Pid pid) const;

  StackRef intern(const CallChain& chain);
  StackRef intern(std::span<const Location> innermost_first);

  // Events may come in any order, though one CPU's at a time is fastest. Those of one CPU at one time keep
  // their order.
  void add(const NewEvent& event);
  void add_note(Note note, Time time, const Task& task, const Record& record = {},
                StackRef stack = StackRef::none);
  // To be in order in a pipe, a gap must be added before the watermark passes its beginning.
  void add_gap(const Gap& gap);
  // For a symbol that the SymbolSource could not give at once.
  void add_symbol(const Module& module, const Symbol& symbol);

  // The fast way in, for a caller that remembers numbers. Each lane becomes a chunk of its own, and one
  // thread may fill each at once, while one at a time calls intern, describe and room. A CPU keeps to one
  // lane from flush to flush; add and add_note use lane 0. Once a lane's memory() reaches room(), flush comes
  // next.
  StagedEvents& lane(size_t number);
  size_t lanes() const;
  size_t room() const;
  // Grows whenever the lanes are emptied.
  uint64_t flushes() const;
  TaskRef intern(const Task& task);
  // Stores what a field with this pointee and this value points at.
  void describe(Pointee pointee, uint64_t address);

  // States that everything earlier than `watermark` has been added.
  void advance(Time watermark);
  // Hands all that was added, and the watermark, to the sink.
  void flush();
  // Flushes and closes the segment, so that what follows does not depend on it.
  void close_segment();
  // Closes the segment and returns a frame that would end the trace here, without writing it. A snapshot is
  // the file header, the segments so far and this frame.
  Bytes end_frame(Time end);
  // Ends the trace. Without this it reads as unfinished.
  void finish(Time end);

 private:
  class State;
  std::unique_ptr<State> state_;
};

}  // namespace kreel
