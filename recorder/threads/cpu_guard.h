#pragma once

#include <thread>
#include <vector>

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

// Moves the calling thread to another of its CPUs, if it has one.
void leave_this_cpu();

}  // namespace kreel::recorder
