// The threads that a timeline has rows for. A reused tid counts as a new thread.
#pragma once

#include <absl/container/flat_hash_map.h>

#include <string>
#include <vector>

#include "format/model/task.h"

namespace kreel::analyzer::timeline {

enum class ThreadId : uint32_t { none = 0xffffffff };

struct Thread {
  Task task;  // with the last name and cgroup that it had
  Duration on_cpu{};
  Duration sampled{};   // more time on a CPU, which is estimated from samples
  uint64_t events = 0;  // not counting scheduler events
  bool has_calls = false;
  ThreadId earlier = ThreadId::none;  // the previous thread with the same tid
};

class ThreadTable {
 public:
  static constexpr size_t kMostThreads = 250'000;

  // Adds a thread or updates its name. Returns `none` for the idle task, an unknown task or a full table.
  ThreadId note(const Task& task, Time time);
  // The thread that had this tid at `time`, or `none` if there is no such thread.
  ThreadId find(Tid tid, Time time) const;

  Thread& operator[](ThreadId id) { return threads_[raw(id)]; }
  const Thread& operator[](ThreadId id) const { return threads_[raw(id)]; }
  size_t size() const { return threads_.size(); }

  // For a trace that lacks some context switches, so that each `on_cpu` is a lower bound.
  void note_unseen_runs() { has_unseen_runs_ = true; }
  // "at least 12.0 ms on a CPU", or "about 1.20 s on a CPU" if some of it is sampled.
  std::string describe_on_cpu(Duration time, Duration sampled = {}) const;

  template <typename Archive>
  void save(Archive& archive) const {
    archive(threads_, has_unseen_runs_);
  }
  template <typename Archive>
  void load(Archive& archive) {
    archive(threads_, has_unseen_runs_);
    for (uint32_t i = 0; i < threads_.size(); ++i) latest_[threads_[i].task.tid] = ThreadId{i};
  }

 private:
  absl::flat_hash_map<Tid, ThreadId> latest_;
  std::vector<Thread> threads_;
  bool has_unseen_runs_ = false;
};

// The task's comm with control characters escaped, or "idle", or "unnamed".
std::string task_name(const Task& task);
// The name followed by the tid.
std::string task_label(const Task& task);

}  // namespace kreel::analyzer::timeline
