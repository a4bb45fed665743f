#pragma once

#include "format/system/process/process_table.h"
#include "recorder/sources/waits/holder_finder.h"
#include "recorder/sources/waits/proc_stacks.h"
#include "recorder/sources/waits/thread_watcher.h"

namespace kreel::recorder {

// Writes what the ThreadWatcher and the HolderFinder have seen as notes, each kind at a limited rate.
class SightingWriter {
 public:
  static void add_types(TraceInfo& info);

  SightingWriter(ProcessTable& processes, KernelSymbols& symbols, TraceWriter& writer);

  // The notes that follow get this time.
  void advance(Time now);
  void write(const SampledWait& wait);
  void write(const ThreadPeriod& period);
  void write(const LockSighting& sighting);

 private:
  enum class Bucket : uint8_t { sleeps, waits, periods, locks };

  // Takes a token, and gives the thread as the trace knows it. Nothing if the note should be left out.
  std::optional<Task> admit(Bucket bucket, ThreadId thread, Time seen);
  void add(TypeId type, const Task& task, const WaitPlace& place, std::initializer_list<uint64_t> slots);

  ProcessTable& processes_;
  TraceWriter& writer_;
  ProcStacks stacks_;
  const TypeId ended_, ongoing_, period_, sleep_, lock_wait_, lock_holder_;
  Time now_{};
  std::array<double, 4> tokens_{};
};

}  // namespace kreel::recorder
