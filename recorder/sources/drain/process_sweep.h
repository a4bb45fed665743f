#pragma once

#include "format/system/process/module_pool.h"
#include "recorder/machine/proc_tasks.h"
#include "recorder/threads/worker.h"

namespace kreel::recorder {

// A process with many threads comes in several views.
struct ProcessView {
  Pid pid;
  Time time;              // just before it was read
  std::vector<Tid> tids;  // the threads to read
  bool is_first = true;   // of this process
  bool is_last = true;
  std::vector<ThreadStatus> threads;
  std::vector<MappedFile> files;
};

// Divides the threads of some processes into views, which are still to be filled.
class ProcessViews {
 public:
  // `pids` is empty for all.
  explicit ProcessViews(std::vector<Pid> pids) : pids_(pids.empty() ? list_processes() : std::move(pids)) {}

  bool is_done() const { return next_ == pids_.size() && unread_.empty(); }
  ProcessView next();

 private:
  std::vector<Pid> pids_;
  size_t next_ = 0;
  std::vector<Tid> unread_;  // of the process before `next_`, in reverse order
};

// A walk through /proc on a worker, a few threads at a time, so that it takes little memory.
struct ProcessSweep {
  using Resume = std::function<void()>;

  std::vector<Pid> pids;                        // empty for all
  std::function<void(ProcessView&)> read;       // on the worker; it fills `threads` and `files`
  std::function<void(const ProcessView&)> use;  // on the drain thread, like the rest
  std::function<void(Duration cpu_time)> done;
  // If set, it is called between batches with the CPU time so far. The sweep goes on when it calls `resume`.
  std::function<void(Duration cpu_time, Resume resume)> pace;
};

void start_sweep(Worker& worker, ProcessSweep sweep);

}  // namespace kreel::recorder
