// How long system calls took, and how they failed.
#include "analyzer/latency/latency_analysis.h"
#include "analyzer/latency/pairing.h"
#include "analyzer/latency/stage_type.h"
#include "analyzer/latency/syscall_names.h"

namespace kreel {
namespace {

constexpr int64_t kHighestErrno = 4095;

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
    // A thread that runs exec returns under its leader's tid, and no other thread is left.
    replay.on(Note::task_exec, [this](const Event& event) {
      unpaired().starts += calls_.drop_if([&](Tid, const auto& start) {
        return start.at.task.pid == event.task->pid && start.at.task.tid != event.task->tid;
      });
    });
    replay.on(Note::task_exit,
              [this](const Event& event) { unpaired().starts += calls_.take(event.task->tid) != nullptr; });
  }

  void subscribe_by_number(Replay& replay, const EventType& enter, const EventType& exit) {
    note_types(enter, exit);
    needs_table_ = true;
    const Field *entered = enter.find_integer("id"), *left = exit.find_integer("id");
    const Field* ret = exit.find_integer("ret");
    replay.on(enter, {entered}, [this, entered](const Event& event) {
      const int64_t number = event.record.signed_integer(*entered);
      on_enter(event, number, call_numbered(number));
    });
    replay.on(exit, {left, ret}, [this, left, ret](const Event& event) {
      on_exit(event, event.record.signed_integer(*left), ret);
    });
  }

  void subscribe_by_name(Replay& replay, const StagePair& pair) {
    note_types(*pair.entry, *pair.exit);
    const Call call = add_call(pair.part);
    const int64_t number = raw(call.subject);
    const Field* ret = pair.exit->find_integer("ret");
    replay.on(*pair.entry, {}, [this, number, call](const Event& event) { on_enter(event, number, call); });
    replay.on(*pair.exit, {ret}, [this, number, ret](const Event& event) { on_exit(event, number, ret); });
  }

  void note_types(const EventType& enter, const EventType& exit) {
    types_.insert(types_.end(), {enter.id, exit.id});
    const TraceInfo& info = replay().info();
    may_mispair_ |= !info.sees_all_cpus(enter) ||
                    (!enter.filter.empty() && !exit.filter.empty() && enter.filter != exit.filter);
    sees_every_exit_ &= info.sees_all_cpus(exit) && (exit.filter.empty() || exit.filter == enter.filter);
  }

  Call add_call(const std::string& name) {
    return {add_subject({name}), name != "exit" && name != "exit_group"};
  }

  Call call_numbered(int64_t number) {
    std::optional<Call>& call =
        static_cast<uint64_t>(number) < common_.size() ? common_[static_cast<size_t>(number)] : rare_[number];
    if (!call) call = add_call(syscall_name(replay().info().architecture, number));
    return *call;
  }

  // A task outside the recorder's pid namespace has no id to tell it from the others.
  static bool is_named(const Event& event) { return raw(event.task->tid) > 0; }

  void on_enter(const Event& event, int64_t number, Call call) {
    if (call.returns && is_named(event))
      calls_.start(event.task->tid, moment_of(event), {number, call.subject});
  }

  void on_exit(const Event& event, int64_t number, const Field* ret) {
    // sigreturn replaces the registers, and with them the number.
    const bool lost_its_number = number == -1;
    const auto* entered = calls_.end(event.task->tid, event.time, [&](const auto& start) {
      return (start.tag.number == number || lost_its_number) && start.at.task.birth == event.task->birth;
    });
    if (entered == nullptr) return;
    LatencyRow* row = measure(entered->tag.subject, entered->at, event);
    const int64_t result = ret != nullptr && !lost_its_number ? event.record.signed_integer(*ret) : 0;
    if (row != nullptr && result < 0 && result >= -kHighestErrno) row->add_error(-result);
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
      report.warnings.push_back("system calls are shown by number: kreel has no names for '" + architecture +
                                "'");
    if (may_mispair_) {
      report.warnings.emplace_back(
          "only some entries and some exits were recorded, so an entry may be paired with a later call's "
          "exit; record all CPUs, and filter one of the two at most");
    }
  }

  Pairing<Tid, Entered> calls_;
  std::vector<TypeId> types_;
  std::array<std::optional<Call>, 1024> common_;
  absl::flat_hash_map<int64_t, std::optional<Call>> rare_;
  bool needs_table_ = false;
  bool may_mispair_ = false;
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

}  // namespace kreel
