#pragma once

#include "format/system/process/module_pool.h"
#include "recorder/machine/proc_tasks.h"
#include "recorder/threads/worker.h"

namespace kreel::recorder {

struct ProcessView {
  Pid pid;
  Time time;  // just before it was read
  std::vector<ThreadStatus> threads;
  std::vector<MappedFile> files;
};

// A walk through /proc on a worker, a few processes at a time, so that it takes little memory.
struct ProcessSweep {
  std::vector<Pid> pids;                        // empty for all
  std::function<void(ProcessView&)> read;       // on the worker; the pid and time are already set
  std::function<void(const ProcessView&)> use;  // on the drain thread
  std::function<void(Duration cpu_time)> done;  // on the drain thread
};

void start_sweep(Worker& worker, ProcessSweep sweep);

}  // namespace kreel::recorder
