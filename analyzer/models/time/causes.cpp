#include "analyzer/models/time/causes.h"

#include <fmt/core.h>

#include <cmath>
#include <set>

#include "analyzer/models/kernel/kernel_frames.h"
#include "format/base/strings.h"
#include "format/base/units.h"
#include "format/model/cgroup.h"

namespace kreel::analyzer {
namespace {

using namespace std::chrono_literals;

constexpr size_t kLongestCauseChain = 16, kMostNamedStacks = 500;

const Account* main_victim(const TimeCause& cause) {
  Tally<const Account*> victims;
  for (const TimePart& part : cause.parts) victims.add(part.account, part.time);
  return victims.top();
}

// "fork", "write". Empty if the stack is in no system call.
std::string system_call_of(const CallStack& stack) {
  std::string call;
  for (const NamedFrame& frame : stack) {
    if (!frame.in_kernel) break;
    if (frame.name.starts_with("dup_mm") || frame.name.starts_with("copy_page_range")) return "fork";
    // The compiler may leave the entry function out of the stack.
    if (frame.name.starts_with("ksys_")) call = frame.name.substr(5);
    if (frame.name.starts_with("__") && frame.name.find("_sys_") != std::string::npos)
      call = frame.name.substr(frame.name.find("_sys_") + 5);
  }
  return call;
}

// A sample in the kernel counts for its system call, and one in the C library for its caller, if that is
// known.
std::string activity_of(const CallStack& stack, TimeKind kind) {
  if (kind == TimeKind::interrupt) {
    const auto entry =
        std::ranges::find_if(stack, [](auto& frame) { return has_role(frame, FunctionRole::runs_softirqs); });
    if (entry != stack.begin() && entry != stack.end()) return entry[-1].name;
  }
  if (const std::string call = system_call_of(stack); !call.empty()) return call + "()";
  const auto own = std::ranges::find_if(stack, [](const NamedFrame& frame) {
    return frame.has_symbol && !frame.is_inlined && !frame.module.starts_with("libc.so");
  });
  if (own != stack.end()) return own->name;
  return stack.empty()                                    ? ""
         : stack[0].has_symbol || stack[0].module.empty() ? stack[0].name
                                                          : stack[0].module;
}

std::string share_of(double amount, double total) { return fmt::format("{:.0f}%", 100 * amount / total); }

}  // namespace

std::string_view to_string(thread_notes::Lock lock) {
  constexpr std::array<std::string_view, 5> kNames{"a kernel mutex", "a kernel rwsem", "mmap_lock",
                                                   "a user-space mutex", "a file lock"};
  return kNames[raw(lock)];
}

std::string describe(const CgroupLimit& limit) {
  return fmt::format("{} ({} is {})", limit.name, limit.setting, limit.value);
}

std::string describe_holder(const LockWait& wait, Replay& replay) {
  if (!is_asleep(wait.holder_state)) return "running, or waiting for a CPU";
  const std::string function = culprit(replay.name(wait.holder_stack));
  const char* state = wait.holder_state == TaskState::blocked   ? "blocked"
                      : wait.holder_state == TaskState::stopped ? "stopped"
                                                                : "asleep";
  return state + (function.empty() ? "" : " in " + function);
}

std::string describe_users(const Tally<const Account*>& users, const Cgroup* usual) {
  using Group = std::pair<std::string_view, const Cgroup*>;
  Tally<Group> groups;
  std::map<Group, std::pair<const Account*, size_t>> members;
  for (const auto& [account, amount] : users.ranked(SIZE_MAX)) {
    const Group group{account->task.comm.view(), account->task.cgroup};
    groups.add(group, amount);
    ++members.try_emplace(group, account, 0).first->second.second;
  }
  std::vector<std::string> texts;
  for (const auto& [group, amount] : groups.ranked(3, 0.1)) {
    const auto [first, count] = members.at(group);
    texts.push_back(fmt::format("{}{} {}", describe(*first, first->task.cgroup != usual),
                                count > 1 ? fmt::format(" and {} more like it", count - 1) : "",
                                share_of(amount, groups.total())));
  }
  return join(texts, ", ");
}

std::vector<TimeCause> sum_by_kind(std::span<const TimePart> parts) {
  const auto is_asleep = [](const TimePart& part) {
    using enum TaskState;
    return part.state != unknown && part.state != running && part.state != runnable;
  };
  std::vector<TimeCause> causes(kTimeKinds);
  // Time that was not observed could belong to any kind, and a sleep in an unknown place to any kind of
  // sleep.
  double unseen = 0, unplaced = 0, unplaced_variance = 0;
  for (const TimePart& part : parts) {
    causes[raw(part.kind)].parts.push_back(part);
    unseen += part.state == TaskState::unknown ? part.time : 0;
    if (part.kind != TimeKind::unknown || !part.is_estimated || !is_asleep(part)) continue;
    unplaced += part.time;
    unplaced_variance += part.variance;
  }
  std::erase_if(causes, [](const TimeCause& cause) { return time_of(cause.parts) <= 0; });
  for (TimeCause& cause : causes) {
    Tally<StackId> stacks;
    double variance = 0, bias = unseen, inferred = 0;
    for (const TimePart& part : cause.parts) {
      cause.time += part.time;
      cause.count += part.count;
      cause.is_estimated |= part.is_estimated;
      variance += part.variance;
      bias += part.bias;
      inferred += part.is_inferred ? part.time : 0;
      if (part.stack != StackId::none) stacks.add(part.stack, part.time);
    }
    cause.kind = cause.parts.front().kind;
    if (cause.kind != TimeKind::unknown && is_asleep(cause.parts.front()) && unplaced > 0) {
      bias += unplaced;
      variance += unplaced_variance;
      cause.is_estimated = true;
    }
    cause.is_estimated |= cause.kind == TimeKind::unknown && unseen > cause.time / 2;
    cause.error = cause.is_estimated ? 2 * std::sqrt(variance) + bias : 0;
    cause.is_inferred = inferred > cause.time / 2;
    cause.stack = stacks.top();
  }
  std::ranges::stable_sort(causes, std::greater{}, &TimeCause::time);
  return causes;
}

CauseFinder::CauseFinder(Replay& replay)
    : replay_(replay), model_(replay.model<TimeModel>()), rivals_(replay.model<Rivals>()) {}

std::string CauseFinder::hot_functions(const TimeCause& cause) const {
  Tally<StackId> stacks;
  for (const TimePart& part : cause.parts) stacks.add(part.stack, part.time);
  Tally<std::string> functions;
  for (const auto& [stack, time] : stacks.ranked(kMostNamedStacks)) {
    const std::string name = activity_of(replay_.name(stack), cause.kind);
    if (!name.empty()) functions.add(name, time);
  }
  std::vector<std::string> texts;
  for (const auto& [name, time] : functions.ranked(5, 0.03))
    texts.push_back(name + " " + share_of(time, cause.time));
  return join(texts, ", ");
}

std::string CauseFinder::disk_of(TimeCause& cause, TimeRange range) const {
  const auto disk = rivals_.busiest_disk(range);
  if (!disk) return "";
  cause.is_inferred = true;
  const std::string users = describe_users(rivals_.disk_users(*disk, range));
  return fmt::format("{}, {}{}", disk->name, disk->speed_text(), users.empty() ? "" : "; loaded by " + users);
}

// In a queue for a lock, the waker is only the last of its holders. So the recorder's looks at the holder go
// first.
std::string CauseFinder::holder_of(TimeCause& cause, TimeRange range) const {
  std::set<const Account*> waiters;
  Tally<const Account*> holders;
  std::map<const Account*, const LockWait*> looks;
  for (const TimePart& part : cause.parts) {
    if (!waiters.insert(part.account).second) continue;
    for (const LockWait& wait : part.account->lock_waits) {
      if (kind_of(wait.lock) != cause.kind || !widened(range, 100ms).touches(wait.seen.begin, wait.seen.end))
        continue;
      // The kernel remembers the last reader of an rwsem, who may be the very thread that now waits.
      if (wait.is_shared && wait.holder == part.account) continue;
      holders.add(wait.holder, 1 + nanoseconds_in(wait.seen) / 100e6);
      const LockWait*& look = looks[wait.holder];
      if (look == nullptr || length_of(wait.seen) > length_of(look->seen)) look = &wait;
    }
  }
  if (holders.empty()) return waker_of(cause);
  cause.blocker = holders.top();
  cause.lock = *looks.at(cause.blocker);
  cause.is_inferred = cause.lock->is_shared;
  const size_t others = cause.other_holders = looks.size() - 1;
  return fmt::format("{}, held by {}{}", to_string(cause.lock->lock), describe(*cause.blocker),
                     others > 0 ? " and in turn by " + format_count(others, "other") : "");
}

std::string CauseFinder::waker_of(TimeCause& cause) const {
  Tally<const Account*> wakers;
  double unseen = 0;
  for (const TimePart& part : cause.parts) {
    // A softirq runs in whichever task is on the CPU, so that task is not the waker.
    if (part.waker != nullptr && part.source == WakeSource::task) wakers.add(part.waker, part.time);
    unseen += part.state == TaskState::unknown ? part.time : 0;
  }
  if (unseen > cause.time / 2) return "not observed";
  if (wakers.total() > cause.time / 4) {
    cause.blocker = wakers.top();
    return "woken by " + describe(*cause.blocker);
  }
  const std::string function = culprit(replay_.name(cause.stack));
  return function.empty() ? "" : "in " + function;
}

void CauseFinder::explain(TimeCause& cause) const {
  using enum TimeKind;
  const TimeRange range = weights_of(cause.parts).extent();
  const Task& victim = main_victim(cause)->task;
  const auto limit = [](const std::optional<CgroupLimit>& found) { return found ? describe(*found) : ""; };
  if (cause.kind == on_cpu || cause.kind == interrupt) {
    cause.by = hot_functions(cause);
  } else if (cause.kind == steal) {
    cause.by = "the hypervisor";
  } else if (cause.kind == cpu_wait) {
    cause.by = describe_users(rivals_.cpu_users(cause.parts), victim.cgroup);
  } else if (cause.kind == throttled) {
    cause.by = limit(model_.limits().cpu(victim, range));
  } else if (cause.kind == io_limit) {
    cause.by = limit(model_.limits().io(victim, range));
  } else if (cause.kind == memory_limit) {
    cause.by = limit(model_.limits().memory(victim, range));
  } else if (cause.kind == reclaim || cause.kind == compaction) {
    cause.by = join(rivals_.growers(range), ", ");
  } else if (cause.kind == disk || cause.kind == writeback || cause.kind == journal ||
             cause.kind == page_fault) {
    cause.by = disk_of(cause, range);
  } else if (is_lock(cause.kind)) {
    cause.by = holder_of(cause, range);
  }
  if (cause.by.empty() && cause.kind != on_cpu) cause.by = waker_of(cause);
}

std::vector<ChainLink> CauseFinder::chain(const TimeCause& cause) const {
  std::vector<ChainLink> links;
  std::set<const Account*> seen{main_victim(cause)};
  for (const TimeCause* last = &cause; links.size() < kLongestCauseChain; last = &links.back().cause) {
    const Account* blocker = last->blocker;
    if (blocker == nullptr || !seen.insert(blocker).second) break;
    // Only the waits that this blocker ended, where the trace says so.
    std::vector<TimePart> waits = last->parts;
    if (!last->lock) std::erase_if(waits, [&](const TimePart& part) { return part.waker != blocker; });
    std::vector<TimeCause> causes = sum_by_kind(model_.parts(*blocker, weights_of(waits)));
    // In a convoy, each holder mostly waits for the same lock, which explains nothing.
    if (causes.empty() || (last->other_holders > 0 && causes.front().kind == last->kind)) break;
    TimeCause& top = causes.front();
    explain(top);
    if (last->lock && top.kind == TimeKind::unknown) top.by = describe_holder(*last->lock, replay_);
    links.push_back({blocker, std::move(top)});
  }
  return links;
}

}  // namespace kreel::analyzer
