// How long system calls took, and how they failed.
#include "analyzer/analyses/latency/latency_analysis.h"
#include "analyzer/models/kernel/syscall_names.h"
#include "analyzer/models/pairing/pairing.h"
#include "analyzer/models/pairing/stage_type.h"
#include "analyzer/replay/partial_recording.h"

namespace kreel::analyzer {
namespace {

constexpr int64_t kHighestErrno = 4095;
// A value in lone_exits_ for a thread that has yet to return from the fork or exec that created it.
constexpr Time kReturnIsDue = Time::max();

class SyscallLatency final : public LatencyAnalysis {
 public:
  SyscallLatency()
      : LatencyAnalysis({.title = "Time in system calls", .name_heading = "SYSCALL", .has_errors = true}) {}

 private:
  struct Call {
    SubjectId subject{};
    bool returns = true;
  };
  struct Entered {
    int64_t number = 0;
    SubjectId subject{};
  };

  void subscribe(Replay& replay) override {
    const EventType* enter = find_stage_type(replay.info(), "raw_syscalls:sys_enter", {"id"});
    const EventType* exit = find_stage_type(replay.info(), "raw_syscalls:sys_exit", {"id", "ret"});
    if (enter != nullptr && exit != nullptr) {
      subscribe_by_number(replay, *enter, *exit);
    } else {
      for (const StagePair& pair :
           find_stage_pairs(replay.info(), "syscalls:sys_enter_*", "syscalls:sys_exit_*"))
        subscribe_by_name(replay, pair);
    }
    if (types_.empty()) throw MissingEvents(replay, "system calls", "--preset syscalls -- COMMAND");
    calls_.watch_gaps(replay, types_, unpaired());
    // A thread that calls exec returns with the tid of its leader, and all other threads of the process end.
    replay.on(Note::task_exec, [this](const Event& event) {
      unpaired().starts += calls_.drop_if([&](Tid, const auto& start) {
        return start.at.task.pid == event.task->pid && start.at.task.tid != event.task->tid;
      });
      if (!calls_.is_open(event.task->tid)) lone_exits_[event.task->tid] = kReturnIsDue;
    });
    replay.on(Note::task_start, [this](const Event& event) { lone_exits_[event.task->tid] = kReturnIsDue; });
    replay.on(Note::task_exit, [this](const Event& event) {
      unpaired().starts += calls_.take(event.task->tid) != nullptr;
      lone_exits_.erase(event.task->tid);
    });
  }

  void subscribe_by_number(Replay& replay, const EventType& enter, const EventType& exit) {
    note_types(enter, exit);
    needs_table_ = true;
    const Field *entered = enter.find_integer("id"), *left = exit.find_integer("id");
    const Field* ret = exit.find_integer("ret");
    replay.on(enter, {entered}, [this, entered](const Event& event) {
      const int64_t number = event.record.signed_integer(*entered);
      on_enter(event, number, call_numbered(number, *event.task));
    });
    replay.on(exit, {left, ret}, [this, left, ret](const Event& event) {
      const int64_t number = event.record.signed_integer(*left);
      on_exit(event, number, ret, [&] { return call_numbered(number, *event.task); });
    });
  }

  void subscribe_by_name(Replay& replay, const StagePair& pair) {
    note_types(*pair.entry, *pair.exit);
    const Call call = add_call(pair.part);
    const int64_t number = raw(call.subject);
    const Field* ret = pair.exit->find_integer("ret");
    replay.on(*pair.entry, {}, [this, number, call](const Event& event) { on_enter(event, number, call); });
    replay.on(*pair.exit, {ret}, [this, number, ret, call](const Event& event) {
      on_exit(event, number, ret, [&] { return call; });
    });
  }

  void note_types(const EventType& enter, const EventType& exit) {
    types_.insert(types_.end(), {&enter, &exit});
    const TraceInfo& info = replay().info();
    may_mispair_ |= !info.sees_all_cpus(enter) ||
                    (!enter.filter.empty() && !exit.filter.empty() && enter.filter != exit.filter);
    sees_every_entry_ &= info.sees_all_cpus(enter) && !is_thinned(enter) &&
                         (enter.filter.empty() || exit.filter == enter.filter);
    sees_every_exit_ &= info.sees_all_cpus(exit) && (exit.filter.empty() || exit.filter == enter.filter);
  }

  Call add_call(const std::string& name) {
    const auto [entry, is_new] = by_name_.try_emplace(name);
    if (is_new) entry->second = {add_subject({name}), name != "exit" && name != "exit_group"};
    return entry->second;
  }

  Call call_numbered(int64_t number, const Task& task) {
    const bool is_common = static_cast<uint64_t>(number) < common_.size() && !task.is_32_bit;
    std::optional<Call>& call =
        is_common ? common_[static_cast<size_t>(number)] : rare_[{number, task.is_32_bit}];
    const std::string_view machine = replay().info().architecture;
    if (!call)
      call = add_call(syscall_name(task.is_32_bit ? architecture_of_32_bit(machine) : machine, number));
    return *call;
  }

  // Tasks outside the recorder's pid namespace have no usable tid, so they cannot be told apart.
  static bool has_tid(const Event& event) { return raw(event.task->tid) > 0; }

  void on_enter(const Event& event, int64_t number, Call call) {
    if (call.returns && has_tid(event))
      calls_.start(event.task->tid, moment_of(event), {number, call.subject});
  }

  // For an exit without an entry: whether it is certain that the entry was not before the trace or in a gap.
  bool was_between_calls(const Event& event, bool has_failed) {
    const Time seen_from = std::max(calls_.blind_until(), replay().observed_begin());
    if (!sees_every_entry_ || !has_tid(event) || event.time <= seen_from) return false;
    const Time earlier = std::exchange(lone_exits_[event.task->tid], event.time);
    // A filter may have hidden the return from fork or exec. That return never fails, so a failure is not it.
    if (earlier == kReturnIsDue)
      return has_failed && (calls_.has_ended(event.task->tid) || event.task->birth > seen_from);
    return calls_.has_ended(event.task->tid) || earlier > seen_from;
  }

  template <typename FindCall>
  void on_exit(const Event& event, int64_t number, const Field* ret, const FindCall& find_call) {
    // sigreturn replaces the registers, including the one with the system call number.
    const bool lost_its_number = number == -1;
    const int64_t result = ret != nullptr && !lost_its_number ? event.record.signed_integer(*ret) : 0;
    const bool has_failed = result < 0 && result >= -kHighestErrno;
    LatencyRow* row = nullptr;
    // A call that seccomp or a debugger refuses never starts, so it has only its exit.
    if (!calls_.is_open(event.task->tid) && !lost_its_number && was_between_calls(event, has_failed))
        [[unlikely]] {
      row = measure(find_call().subject, moment_of(event), event);
    } else {
      const auto* entered = calls_.end(event.task->tid, event.time, [&](const auto& start) {
        // An exec between a 32-bit and a 64-bit program returns with the new program's system call number.
        const bool is_same_call =
            start.tag.number == number || lost_its_number || start.at.task.is_32_bit != event.task->is_32_bit;
        return is_same_call && start.at.task.birth == event.task->birth;
      });
      if (entered != nullptr) row = measure(entered->tag.subject, entered->at, event);
    }
    if (row != nullptr && has_failed) row->add_error(-result);
  }

  uint64_t visit_open() override {
    const auto open = calls_.open();
    for (const auto& start : open) {
      if (sees_every_exit_) still_open(start.tag.subject, start.at);
    }
    return open.size();
  }

  void conclude(Report& report) override {
    const std::string& architecture = replay().info().architecture;
    if (needs_table_ && !knows_syscalls_of(architecture))
      report.warnings.push_back(
          {WarningCode::no_symbols,
           "system calls are shown by number: kreel has no names for '" + architecture + "'"});
    if (may_mispair_) {
      report.warnings.push_back(
          {WarningCode::partial_recording,
           "only some entries and some exits were recorded, so an entry may be paired with a later call's "
           "exit; record all CPUs, and do not filter both entries and exits"});
    }
  }

  Pairing<Tid, Entered> calls_;
  std::vector<const EventType*> types_;
  std::array<std::optional<Call>, 1024> common_;
  // By system call number, and whether the task is 32-bit.
  absl::flat_hash_map<std::pair<int64_t, bool>, std::optional<Call>> rare_;
  absl::flat_hash_map<std::string, Call> by_name_;
  absl::flat_hash_map<Tid, Time> lone_exits_;  // each thread's latest exit that had no entry
  bool needs_table_ = false;
  bool may_mispair_ = false;
  bool sees_every_entry_ = true;
  bool sees_every_exit_ = true;
};

}  // namespace

void add_latency_syscalls_analysis(std::vector<AnalysisEntry>& all) {
  all.push_back({.name = "latency syscalls",
                 .summary = "How long system calls took, and how they failed",
                 .examples = "kreel latency syscalls trace.kreel\n"
                             "kreel latency syscalls --by task --than 100ms trace.kreel",
                 .preset = "syscalls",
                 .make = [] { return std::make_unique<SyscallLatency>(); }});
}

}  // namespace kreel::analyzer
