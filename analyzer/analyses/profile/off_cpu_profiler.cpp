// Adds up the time that tasks spent off a CPU, by the stack with which they left it.
#include <algorithm>

#include "analyzer/analyses/common/analysis.h"
#include "analyzer/analyses/profile/profiler_kinds.h"
#include "analyzer/analyses/profile/stack_weights.h"
#include "analyzer/models/scheduler/scheduler.h"
#include "analyzer/models/scheduler/scheduler_checks.h"

namespace kreel::analyzer {
namespace {

const EventType& require_switches(const Replay& replay) {
  const SchedEvents events(replay.info());
  if (!events.switches_on_all_cpus)
    throw MissingEvents(replay, "context switches of all tasks on all CPUs", "--preset sched -a");
  return *events.switches;
}

class OffCpuProfiler final : public Profiler {
 public:
  OffCpuProfiler(Replay& replay, const ProfileOptions& options)
      : replay_(replay),
        options_(options),
        switches_(require_switches(replay)),
        scheduler_(replay.model<Scheduler>()),
        weights_(replay, options_),
        waiting_(weights_.label("[waiting for a CPU]")),
        range_(replay.selection().range) {
    scheduler_.keep_stacks();
    constexpr std::array kUsual{TaskState::sleeping, TaskState::blocked, TaskState::stopped,
                                TaskState::runnable};
    for (const TaskState state : kUsual) is_wanted_[raw(state)] = options.states.empty();
    for (const TaskState state : options.states) is_wanted_[raw(state)] = true;
    for (uint8_t state = 0; state < kTaskStates; ++state) {
      if (is_wanted_[state])
        scheduler_.on_span({TaskState{state}}, [this](const TaskSpan& span) { add(weights_, span); });
    }
  }

  Profile profile() override {
    StackWeights with_open_spans = weights_;
    scheduler_.visit_open_spans([&](const TaskSpan& span) {
      // Most tasks sleep through a whole recording, and would hide the ones that did something.
      const bool never_ran = span.begins != Bound::seen && span.state != TaskState::blocked;
      if (is_wanted_[raw(span.state)] && !never_ran) add(with_open_spans, span);
    });
    Profile profile{.title = "Off-CPU time",
                    .unit = WeightUnit::nanoseconds,
                    .is_grouped = options_.grouping != Grouping::none,
                    .tree = with_open_spans.tree()};
    if (!switches_.attributes.has("stack"))
      profile.warnings.push_back(
          {WarningCode::no_stacks, "sched_switch has no stacks; record with '--preset sched'"});
    if (scheduler_.events().wakeups == nullptr)
      profile.warnings.push_back(
          {WarningCode::missing_events,
           "without wakeups, each sleep includes the wait for a CPU that followed it"});
    warn_of_contradictions(replay_, scheduler_, profile.warnings);
    return profile;
  }

  void clear() override {
    weights_.clear();
    range_.begin = std::max(range_.begin, replay_.observed_end());
  }

 private:
  void add(StackWeights& weights, const TaskSpan& span) const {
    const Duration selected = elapsed(std::max(span.begin, range_.begin), std::min(span.end, range_.end));
    const bool is_recorder = span.task.pid != Pid::unknown && span.task.pid == replay_.info().recorder_pid;
    if (selected == Duration::zero() || !span.in_scope || is_recorder) return;
    const Selection& selection = replay_.selection();
    // A task that never ran in the trace has no CPU.
    const bool is_on_cpu = span.cpu == Cpu::none ? selection.cpus.empty() : selection.has_cpu(span.cpu);
    if (!selection.has_task(span.task) || !is_on_cpu) return;
    weights.add({span.stack, weights.group_of(span.task, span.cpu),
                 span.state == TaskState::runnable ? waiting_ : LabelId::none},
                static_cast<uint64_t>(selected.count()));
  }

  Replay& replay_;
  ProfileOptions options_;
  const EventType& switches_;
  Scheduler& scheduler_;
  StackWeights weights_;
  LabelId waiting_;
  TimeRange range_;
  std::array<bool, kTaskStates> is_wanted_{};
};

}  // namespace

std::unique_ptr<Profiler> make_off_cpu_profiler(Replay& replay, const ProfileOptions& options) {
  return std::make_unique<OffCpuProfiler>(replay, options);
}

}  // namespace kreel::analyzer
