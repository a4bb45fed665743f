#pragma once

#include <absl/container/flat_hash_map.h>
#include <absl/container/flat_hash_set.h>

#include "analyzer/models/scheduler/task_span.h"
#include "analyzer/models/time/time_kind.h"
#include "analyzer/replay/replay.h"
#include "format/model/thread_notes.h"

namespace kreel::analyzer {

TimeKind kind_of(thread_notes::Lock lock);

// Tells the kind of some time from its stacks, and remembers its answers. It also learns from the recorder's
// notes which stacks wait for a lock.
class WaitKinds {
 public:
  // For Replay::model.
  explicit WaitKinds(Replay& replay);
  WaitKinds(const WaitKinds&) = delete;
  WaitKinds& operator=(const WaitKinds&) = delete;

  TimeKind by_stack(TaskState state, StackId stack);
  // For a sleep that by_stack leaves idle or unknown.
  std::optional<TimeKind> by_waker(TaskState state, StackId waker_stack);
  // Both together, by what has been replayed so far. The scheduler must keep stacks.
  TimeKind of(const TaskSpan& span);

 private:
  const Location* first_user_frame(StackId stack) const;

  Replay& replay_;
  absl::flat_hash_map<std::pair<TaskState, StackId>, TimeKind> by_stack_;
  absl::flat_hash_map<std::pair<TaskState, StackId>, std::optional<TimeKind>> by_waker_;
  absl::flat_hash_map<StackId, TimeKind> kernel_locks_;
  absl::flat_hash_set<const Location*> user_locks_;
};

}  // namespace kreel::analyzer
