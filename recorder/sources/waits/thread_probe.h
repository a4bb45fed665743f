// Reads what one thread is doing from /proc. None of this waits for the thread's memory or its file locks.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "format/base/file.h"
#include "format/model/thread_notes.h"
#include "recorder/machine/proc_tasks.h"

namespace kreel::recorder {

struct ThreadId {
  Pid pid;
  Tid tid;
};

// The figures in a thread's file `schedstat`. A wait for a CPU is added only once it has ended.
struct RunTimes {
  uint64_t running_ns = 0;
  uint64_t runnable_ns = 0;
  uint64_t runs = 0;
};

UniqueFd open_run_times(ThreadId thread);
std::optional<RunTimes> read_run_times(const UniqueFd& file);

struct LockOwner {
  Tid tid;
  thread_notes::Lock lock;
  bool is_shared = false;  // there may be other holders, and this one may have left
};
// Gives the owner of the kernel's lock that a thread is waiting for.
using KernelLockOwners = std::function<std::optional<LockOwner>(Tid waiter)>;

// Where a thread waits.
struct WaitPlace {
  char state = 0;                          // R, S, D or T; I for a kernel thread that has nothing to do
  std::vector<std::string> stack;          // as in ThreadStatus
  uint64_t user_address = 0;               // of the system call, for a wait on a futex
  std::optional<thread_notes::Lock> lock;  // if the wait looks like one for a lock
  uint64_t owner_address = 0;              // for a user's mutex: where the process keeps its owner's id

  bool is_at(const WaitPlace& other) const {
    return state == other.state && user_address == other.user_address && stack == other.stack;
  }
};

// A thread that is on a CPU has no stack to read. Kernel threads with nothing to do are not asked for theirs,
// unless `in_any_state` is set. /proc leaves the functions of the kernel's locks out of a stack, so only
// `kernel_owners`, which may be null, shows such a wait.
WaitPlace find_wait_place(const ThreadStatus& status, const KernelLockOwners& kernel_owners,
                          bool in_any_state = false);

// A thread that has been woken, but has not run yet, is in state R and still has the stack of its sleep.
// Returns that sleep, if it is a wait for a disk or for a file descriptor. Any other stack could be that of a
// thread that was preempted.
std::optional<WaitPlace> find_ended_sleep(ThreadId thread);

}  // namespace kreel::recorder
