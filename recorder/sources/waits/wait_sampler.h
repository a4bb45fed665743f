#pragma once

#include "format/system/process/process_table.h"
#include "recorder/sources/waits/proc_stacks.h"
#include "recorder/sources/waits/stall_finder.h"
#include "recorder/threads/worker.h"

namespace kreel::recorder {

// Runs a StallFinder on a thread of its own while the recorder is at the floor, and writes what it finds.
class WaitSampler {
 public:
  // `share` is how much of one CPU it may take. `type` is the trace's wait_events::kSampledWait.
  WaitSampler(size_t most_threads, double share, TypeId type, ProcessTable& processes, KernelSymbols& symbols,
              TraceWriter& writer);

  void set_running(bool is_running);
  // Asks for a thread to be watched. Those that have just run are preferred.
  void offer(const Task& task, bool is_active = true);
  void write_waits(Time now);
  // What the sampling has cost so far.
  Duration cpu_time() const { return cpu_time_; }

 private:
  struct Shared;

  void collect();

  const size_t most_threads_;
  const double share_;
  const TypeId type_;
  ProcessTable& processes_;
  TraceWriter& writer_;
  ProcStacks stacks_;
  std::shared_ptr<Shared> shared_;
  std::optional<Worker> worker_;
  std::vector<SampledWait> unwritten_;
  Duration cpu_time_{};
  // Token buckets, which keep the notes small. The first is for state S, which is mostly idle time.
  std::array<double, 2> allowed_notes_{};
  Time refilled_{};
};

}  // namespace kreel::recorder
