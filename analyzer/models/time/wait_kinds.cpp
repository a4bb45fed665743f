#include "analyzer/models/time/wait_kinds.h"

namespace kreel::analyzer {
namespace {

bool is_sleep_or_block(TaskState state) {
  return state == TaskState::sleeping || state == TaskState::blocked;
}

}  // namespace

TimeKind kind_of(thread_notes::Lock lock) {
  if (lock == thread_notes::Lock::user_mutex) return TimeKind::user_lock;
  return lock == thread_notes::Lock::file ? TimeKind::file_lock : TimeKind::kernel_lock;
}

// Waits for a mutex and for a condition variable have the same kernel stack, and differ in their first user
// frame.
WaitKinds::WaitKinds(Replay& replay) : replay_(replay) {
  replay.on_note(thread_notes::make_lock_wait_type(), [this](const Event& event) {
    const uint64_t lock = event.record.values[thread_notes::kLock];
    if (lock > raw(thread_notes::Lock::file) || event.stack == nullptr) return;
    const StackId stack = replay_.stacks().keep(event.stack);
    if (const TimeKind kind = kind_of(static_cast<thread_notes::Lock>(lock)); kind != TimeKind::user_lock) {
      kernel_locks_[replay_.stacks().kernel_part(stack)] = kind;
    } else if (const Location* frame = first_user_frame(stack)) {
      user_locks_.insert(frame);
    }
  });
}

const Location* WaitKinds::first_user_frame(StackId stack) const {
  const StackTable& stacks = replay_.stacks();
  while (stack != StackId::none && stacks.location(stack).kind == LocationKind::kernel)
    stack = stacks.caller(stack);
  return stack != StackId::none ? &stacks.location(stack) : nullptr;
}

TimeKind WaitKinds::by_stack(TaskState state, StackId stack) {
  const StackId in_kernel = replay_.stacks().kernel_part(stack);
  if (is_sleep_or_block(state) && stack != StackId::none) {
    if (!user_locks_.empty() && user_locks_.contains(first_user_frame(stack))) return TimeKind::user_lock;
    if (const auto lock = kernel_locks_.find(in_kernel); lock != kernel_locks_.end()) return lock->second;
  }
  const auto [entry, is_new] = by_stack_.try_emplace(std::pair(state, in_kernel));
  if (is_new) entry->second = kind_by_stack(state, replay_.name(in_kernel));
  return entry->second;
}

std::optional<TimeKind> WaitKinds::by_waker(TaskState state, StackId waker_stack) {
  if (!is_sleep_or_block(state) || waker_stack == StackId::none) return std::nullopt;
  const auto [entry, is_new] = by_waker_.try_emplace(std::pair(state, waker_stack));
  if (is_new) entry->second = kind_by_waker(state, replay_.name(replay_.stacks().kernel_part(waker_stack)));
  return entry->second;
}

TimeKind WaitKinds::of(const TaskSpan& span) {
  const TimeKind own = by_stack(span.state, span.stack);
  if (own != TimeKind::idle && own != TimeKind::unknown) return own;
  const TimeKind kind = by_waker(span.state, span.waker.stack).value_or(own);
  // A signal hands over a lock only between the processes of one program.
  return kind != TimeKind::user_lock || span.waker.task.comm == span.task.comm ? kind : own;
}

}  // namespace kreel::analyzer
