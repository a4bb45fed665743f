#pragma once

#include "recorder/sources/waits/thread_probe.h"

namespace kreel::recorder {

struct LockSighting {
  Time time;
  ThreadId waiter;
  WaitPlace waiter_place;
  uint64_t waiter_runs = 0;  // the same in two sightings only if the waiter did not run between them
  LockOwner owner;
  Pid owner_pid;
  WaitPlace owner_place;
};

// Finds who holds the lock that a thread waits for. It reads the memory of processes, so it can block.
class HolderFinder {
 public:
  // `kernel_owners` may be null.
  explicit HolderFinder(KernelLockOwners kernel_owners) : kernel_owners_(std::move(kernel_owners)) {}

  // If the holder waits for a lock itself, the chain goes on, to its end or once around a cycle.
  std::vector<LockSighting> follow(ThreadId waiter);

 private:
  std::optional<LockOwner> find_owner(ThreadId waiter, const WaitPlace& place);

  KernelLockOwners kernel_owners_;
  std::string file_locks_;  // the start of /proc/locks
  Time file_locks_read_{};
  Time next_file_locks_{};
};

// The process whose file lock keeps `waiter` waiting, from the text of /proc/locks.
std::optional<Pid> find_file_lock_holder(std::string_view locks, Pid waiter);

}  // namespace kreel::recorder
