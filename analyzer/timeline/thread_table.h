// The threads that a timeline has rows for. A tid that is used again is another thread.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "format/model/task.h"

namespace kreel::analyzer::timeline {

enum class ThreadId : uint32_t { none = 0xffffffff };

struct Thread {
  Task task;  // under its last name
  Duration on_cpu{};
  uint64_t events = 0;                // other than the scheduler's
  ThreadId earlier = ThreadId::none;  // with the same tid
};

class ThreadTable {
 public:
  static constexpr size_t kMostThreads = 250'000;

  ThreadTable();
  ~ThreadTable();

  // Adds or renames. `none` for the idle task, for an unknown one, and when the table is full.
  ThreadId note(const Task& task, Time time);
  // Whoever had the tid at that time; `none` if nobody is known to.
  ThreadId find(Tid tid, Time time) const;

  Thread& operator[](ThreadId id) { return threads_[raw(id)]; }
  const Thread& operator[](ThreadId id) const { return threads_[raw(id)]; }
  size_t size() const { return threads_.size(); }

 private:
  struct Latest;
  std::unique_ptr<Latest> latest_;
  std::vector<Thread> threads_;
};

// "kworker/0:1", made printable; "idle"; or "unnamed".
std::string task_name(const Task& task);
// The same with its tid.
std::string task_label(const Task& task);

}  // namespace kreel::analyzer::timeline
