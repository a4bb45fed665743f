// Turns events into frames. Callers pass whole values, and the writer interns them. Each segment defines only
// the tasks, stacks, mappings and symbols that its own events use.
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
  const AddressSpace* space = nullptr;  // the process's mappings, for `user`; null if unknown
  bool is_truncated = false;            // the stack reached the depth limit
};

// These are valid until the writer's segment() changes, which any call but intern() and describe() can cause.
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
  // A chunk closes when its events take this much memory. Several lanes share this amount equally. Even
  // random data takes less than 1.5 times as much in the file.
  size_t chunk_bytes = size_t{8} << 20;
  // A segment closes after the chunk that exceeds any of these three limits.
  uint64_t segment_bytes = uint64_t{8} << 20;  // in the file
  size_t dictionary_bytes = size_t{16} << 20;  // in memory
  Duration segment_duration = std::chrono::minutes(10);
  int compression_level = 3;
  Effort effort = Effort::quick;

  // See TraceWriter::lane. `in_parallel` calls job(0) to job(count - 1) on any threads, and returns when all
  // are done. If it is empty, the lanes are compressed one after another.
  size_t lanes = 1;
  std::function<void(size_t count, const std::function<void(size_t)>& job)> in_parallel;

  // Asked once per segment about each address in a stack or in a field with a pointee. May be null.
  SymbolSource* symbols = nullptr;
  // Called at the start of each segment, because the system time can be set while recording. May be empty.
  std::function<WallClock()> wall_clock;

  // An upper bound on the memory that a writer with these options takes.
  size_t memory_needed() const;
};

// Not thread-safe. Exceptions from the sink propagate to the caller, and leave the writer unusable.
class TraceWriter {
 public:
  // Writes the file header and opens the first segment. Adds the note types that `info` lacks.
  TraceWriter(FrameSink& sink, TraceInfo info, WriterOptions options = {});
  ~TraceWriter();

  const TraceInfo& info() const;
  // The number of the segment that the next event goes into.
  uint32_t segment() const;
  // Whether this process is a target of the recording or, according to the notes so far, descends from one.
  bool is_in_scope(Pid pid) const;

  StackRef intern(const CallChain& chain);
  StackRef intern(std::span<const Location> innermost_first);

  // Any order works, but one CPU at a time is fastest. Events with the same CPU and time keep their order.
  void add(const NewEvent& event);
  void add_note(Note note, Time time, const Task& task, const Record& record = {},
                StackRef stack = StackRef::none);
  // Add a gap before the watermark passes its start, or a reader of a pipe gets it out of order.
  void add_gap(const Gap& gap);
  // For a symbol that the SymbolSource could not give at once.
  void add_symbol(const Module& module, const Symbol& symbol);

  // The fast path, for a caller that caches TaskRefs and StackRefs. Each lane is a buffer that becomes its
  // own chunk. Different threads may fill different lanes at once, but only one at a time may call intern(),
  // describe() or room(). A CPU must stay in one lane between flushes; add() and add_note() use lane 0. Call
  // flush() as soon as a lane's memory() reaches room().
  StagedEvents& lane(size_t number);
  size_t lanes() const;
  size_t room() const;
  // Counts how often the lanes have been emptied.
  uint64_t flushes() const;
  TaskRef intern(const Task& task);
  // Stores the symbol or kernel string at `address`, for a field that points at it.
  void describe(Pointee pointee, uint64_t address);

  // States that everything earlier than `watermark` has been added.
  void advance(Time watermark);
  // Writes everything added so far, and the watermark, to the sink.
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
