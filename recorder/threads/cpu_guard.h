#pragma once

#include <thread>
#include <vector>

#include "recorder/threads/worker.h"

namespace kreel::recorder {

// Moves the recorder's threads off a CPU that is locked up.
//
// The scheduler treats such a CPU as merely busy: it queues waking threads there, and under load even
// migrates more to it. So two watchers, each on its own half of the CPUs, look for a recorder thread that is
// runnable but does not run. They share no state, since either of them may be the stuck one.
class CpuGuard {
 public:
  CpuGuard();

 private:
  std::vector<std::jthread> watchers_;
};

// Returns a function, to be called at once and with no lock held, that moves the calling thread to another of
// its CPUs. That CPU may turn out to be held by a real-time task, or locked up. `helper` then fetches it
// back.
std::function<void()> prepare_to_leave_cpu(Worker& helper);

}  // namespace kreel::recorder
