#pragma once

#include <thread>
#include <vector>

namespace kreel::recorder {

// Moves the recorder's threads off a CPU that is locked up.
//
// The scheduler takes such a CPU for one that is merely busy: it queues waking threads there, and on a loaded
// machine even pulls more over. So two threads keep watch, each on its own half of the CPUs, for one of ours
// that is runnable and does not run. They share nothing, since either may be the one that is stuck.
class CpuGuard {
 public:
  CpuGuard();

 private:
  std::vector<std::jthread> watchers_;
};

}  // namespace kreel::recorder
