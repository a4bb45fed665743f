#include "analyzer/models/syscalls/system_calls.h"

#include "analyzer/models/kernel/syscall_names.h"
#include "analyzer/replay/missing_events.h"
#include "analyzer/replay/partial_recording.h"
#include "format/base/contains.h"

namespace kreel::analyzer {
namespace {

// A value in lone_exits_ for a thread that has yet to return from the fork or exec that created it.
constexpr Time kReturnIsDue = Time::max();

// Tasks outside the recorder's pid namespace have no usable tid, so they cannot be told apart.
bool has_tid(const Event& event) { return raw(event.task->tid) > 0; }

}  // namespace

std::string syscall_name(const TraceInfo& info, const Task& task, int64_t number) {
  const std::string_view machine = info.architecture;
  return syscall_name(task.is_32_bit ? architecture_of_32_bit(machine) : machine, number);
}

bool is_idle_call(std::string_view name) {
  return is_one_of(name,
                   {"accept",          "accept4",  "clock_nanosleep", "epoll_pwait",   "epoll_pwait2",
                    "epoll_wait",      "futex",    "futex_waitv",     "io_getevents",  "io_pgetevents",
                    "mq_timedreceive", "msgrcv",   "nanosleep",       "pause",         "poll",
                    "ppoll",           "pselect6", "restart_syscall", "rt_sigsuspend", "rt_sigtimedwait",
                    "select",          "wait4",    "waitid"});
}

SystemCalls::SystemCalls(Replay& replay) : replay_(replay) {
  const EventType* enter = find_stage_type(replay.info(), "raw_syscalls:sys_enter", {"id"});
  const EventType* exit = find_stage_type(replay.info(), "raw_syscalls:sys_exit", {"id", "ret"});
  if (enter != nullptr && exit != nullptr) {
    subscribe_by_number(*enter, *exit);
  } else {
    for (const StagePair& pair :
         find_stage_pairs(replay.info(), "syscalls:sys_enter_*", "syscalls:sys_exit_*"))
      subscribe_by_name(pair);
  }
  if (types_.empty()) throw MissingEvents(replay, "system calls", "--preset syscalls -- COMMAND");
  calls_.watch_gaps(replay, types_, unpaired_);
  follow_tasks();
}

void SystemCalls::follow_tasks() {
  // A thread that calls exec returns with the tid of its leader, and all other threads of the process end.
  replay_.on(Note::task_exec, [this](const Event& event) {
    unpaired_.starts += calls_.drop_if([&](Tid, const auto& start) {
      return start.at.task.pid == event.task->pid && start.at.task.tid != event.task->tid;
    });
    if (!calls_.is_open(event.task->tid)) lone_exits_[event.task->tid] = kReturnIsDue;
  });
  replay_.on(Note::task_start, [this](const Event& event) { lone_exits_[event.task->tid] = kReturnIsDue; });
  replay_.on(Note::task_exit, [this](const Event& event) {
    unpaired_.starts += calls_.take(event.task->tid) != nullptr;
    lone_exits_.erase(event.task->tid);
  });
}

void SystemCalls::subscribe_by_number(const EventType& enter, const EventType& exit) {
  note_types(enter, exit);
  needs_table_ = true;
  const Field *entered = enter.find_integer("id"), *left = exit.find_integer("id");
  const Field* ret = exit.find_integer("ret");
  replay_.on(enter, {entered}, [this, entered](const Event& event) {
    const int64_t number = event.record.signed_integer(*entered);
    on_enter(event, number, call_numbered(number, *event.task));
  });
  replay_.on(exit, {left, ret}, [this, left, ret](const Event& event) {
    const int64_t number = event.record.signed_integer(*left);
    on_exit(event, number, ret, [&] { return call_numbered(number, *event.task); });
  });
}

void SystemCalls::subscribe_by_name(const StagePair& pair) {
  note_types(*pair.entry, *pair.exit);
  const Call call = add_call(pair.part);
  const int64_t number = raw(call.id);
  const Field* ret = pair.exit->find_integer("ret");
  replay_.on(*pair.entry, {}, [this, number, call](const Event& event) { on_enter(event, number, call); });
  replay_.on(*pair.exit, {ret}, [this, number, ret, call](const Event& event) {
    on_exit(event, number, ret, [&] { return call; });
  });
}

void SystemCalls::note_types(const EventType& enter, const EventType& exit) {
  types_.insert(types_.end(), {&enter, &exit});
  const TraceInfo& info = replay_.info();
  may_mispair_ |= !info.sees_all_cpus(enter) ||
                  (!enter.filter.empty() && !exit.filter.empty() && enter.filter != exit.filter);
  sees_every_entry_ &= info.sees_all_cpus(enter) && !is_thinned(enter) &&
                       (enter.filter.empty() || exit.filter == enter.filter);
  sees_every_exit_ &= info.sees_all_cpus(exit) && (exit.filter.empty() || exit.filter == enter.filter);
}

SystemCalls::Call SystemCalls::add_call(const std::string& name) {
  const auto [entry, is_new] = by_name_.try_emplace(name);
  if (!is_new) return entry->second;
  names_.push_back(name);
  return entry->second = {CallId{static_cast<uint32_t>(names_.size() - 1)},
                          name != "exit" && name != "exit_group"};
}

SystemCalls::Call SystemCalls::call_numbered(int64_t number, const Task& task) {
  const bool is_common = static_cast<uint64_t>(number) < common_.size() && !task.is_32_bit;
  std::optional<Call>& call =
      is_common ? common_[static_cast<size_t>(number)] : rare_[{number, task.is_32_bit}];
  if (!call) call = add_call(syscall_name(replay_.info(), task, number));
  return *call;
}

Moment SystemCalls::moment_of(const Event& event) {
  return {event.time, event.cpu, replay_.stacks().keep(keeps_stacks_ ? event.stack : nullptr), *event.task};
}

void SystemCalls::on_enter(const Event& event, int64_t number, Call call) {
  if (call.returns && has_tid(event)) calls_.start(event.task->tid, moment_of(event), {number, call.id});
}

// For an exit without an entry: whether it is certain that the entry was not before the trace or in a gap.
bool SystemCalls::was_between_calls(const Event& event, bool has_failed) {
  const Time seen_from = std::max(calls_.blind_until(), replay_.observed_begin());
  if (!sees_every_entry_ || !has_tid(event) || event.time <= seen_from) return false;
  const Time earlier = std::exchange(lone_exits_[event.task->tid], event.time);
  // A filter may have hidden the return from fork or exec. That return never fails, so a failure is not it.
  if (earlier == kReturnIsDue)
    return has_failed && (calls_.has_ended(event.task->tid) || event.task->birth > seen_from);
  return calls_.has_ended(event.task->tid) || earlier > seen_from;
}

template <typename FindCall>
void SystemCalls::on_exit(const Event& event, int64_t number, const Field* ret, const FindCall& find_call) {
  // sigreturn replaces the registers, including the one with the system call number.
  const bool lost_its_number = number == -1;
  const int64_t error = ret != nullptr && !lost_its_number ? errno_of(event.record.signed_integer(*ret)) : 0;
  const auto hand_out = [&](CallId id, const Moment& start) {
    for (const CallHandler& listener : listeners_) listener(id, start, event, error);
  };
  // A call that seccomp or a debugger refuses never starts, so it has only its exit.
  if (!calls_.is_open(event.task->tid) && !lost_its_number && was_between_calls(event, error != 0))
      [[unlikely]]
    return hand_out(find_call().id, moment_of(event));
  const auto* entered = calls_.end(event.task->tid, event.time, [&](const auto& start) {
    // An exec between a 32-bit and a 64-bit program returns with the new program's system call number.
    const bool is_same_call =
        start.tag.number == number || lost_its_number || start.at.task.is_32_bit != event.task->is_32_bit;
    return is_same_call && start.at.task.birth == event.task->birth;
  });
  if (entered != nullptr) hand_out(entered->tag.id, entered->at);
}

uint64_t SystemCalls::visit_open(const std::function<void(CallId, const Moment&)>& visit) const {
  const auto open = calls_.open();
  for (const auto& start : open) {
    if (sees_every_exit_) visit(start.tag.id, start.at);
  }
  return open.size();
}

Warnings SystemCalls::warnings() const {
  Warnings warnings;
  const std::string& architecture = replay_.info().architecture;
  if (needs_table_ && !knows_syscalls_of(architecture)) {
    warnings.push_back({WarningCode::no_symbols,
                        "system calls are shown by number: kreel has no names for '" + architecture + "'"});
  }
  if (may_mispair_) {
    warnings.push_back(
        {WarningCode::partial_recording,
         "only some entries and some exits were recorded, so an entry may be paired with a later call's "
         "exit; record all CPUs, and do not filter both entries and exits"});
  }
  return warnings;
}

}  // namespace kreel::analyzer
