#pragma once

#include <sched.h>

#include <thread>

namespace kreel::test::real_time {

// Gives the calling thread the lowest real-time priority, and says whether that was allowed.
inline bool enter() {
  const sched_param lowest{1};
  return sched_setscheduler(0, SCHED_FIFO, &lowest) == 0;
}

inline bool is_allowed() {
  bool has_entered = false;
  std::thread([&] { has_entered = enter(); }).join();
  return has_entered;
}

}  // namespace kreel::test::real_time
