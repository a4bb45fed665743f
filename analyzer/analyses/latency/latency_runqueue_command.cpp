// How long tasks that could run waited for a CPU.
#include <fmt/core.h>

#include "analyzer/analyses/latency/latency_analysis.h"
#include "analyzer/models/scheduler/scheduler_checks.h"
#include "format/base/units.h"

namespace kreel::analyzer {
namespace {

using namespace std::chrono_literals;

// Load alone gives waits of tens of milliseconds. A real-time task may take 950 ms of each second.
constexpr Duration kStarved = 900ms;

class RunqueueLatency final : public LatencyAnalysis {
 public:
  RunqueueLatency()
      : LatencyAnalysis({.title = "Wait for a CPU",
                         .grouping = Grouping::task,
                         .has_wakers = true,
                         .counts_unpaired = false}) {}

  void declare(Options& options) override {
    LatencyAnalysis::declare(options);
    options.flag("--woken", "Measure only waits after a wakeup, not those after preemption", only_woken_);
  }

  void next_interval() override {
    LatencyAnalysis::next_interval();
    starved_.clear();
  }

 private:
  struct Starved {
    TaskSpan span;
    bool was_cpu_idle = false;
  };

  void subscribe(Replay& replay) override {
    require_all_switches(replay, scheduler());
    scope_ = ScopeFilter(replay.selection());
    subject_ = add_subject({"all"});
    scheduler().on_span({TaskState::runnable}, [this](const TaskSpan& span) { on_wait(span); });
  }

  bool wants(const TaskSpan& span) const { return scope_.admits(span) && !(only_woken_ && span.preempted); }
  static Moment start_of(const TaskSpan& span) { return {span.begin, span.cpu, span.stack, span.task}; }

  void on_wait(const TaskSpan& span) {
    if (!wants(span) || (wants_only_findings() && span.duration() < kStarved)) return;
    if (!span.is_whole() && !span.is_picked) {
      ++unpaired().cut;
      return;
    }
    const bool is_selected = measure({subject_,
                                      start_of(span),
                                      span.end,
                                      span.cpu,
                                      {},
                                      span.serial,
                                      &span.waker,
                                      0,
                                      span.is_picked,
                                      !span.is_whole()}) != nullptr;
    if (!is_selected || span.duration() < kStarved) return;
    // If this CPU was idle late in the wait, the task probably waited on another CPU and was then moved.
    const bool was_cpu_idle = scheduler().last_seen_idle(span.cpu) > span.begin + span.duration() / 2;
    starved_.offer(span.duration(), [&] { return Starved{span, was_cpu_idle}; });
  }

  uint64_t visit_open() override {
    uint64_t open = 0;
    scheduler().visit_open_spans([&](const TaskSpan& span) {
      if (span.state != TaskState::runnable || !wants(span)) return;
      ++open;
      still_open(subject_, start_of(span), &span.waker);
    });
    return open;
  }

  void conclude(Report& report) override {
    if (scheduler().events().wakeups == nullptr) {
      report.warnings.push_back({WarningCode::missing_events,
                                 "wakeups were not recorded for the whole machine, so only waits after "
                                 "preemption are measured; record with '--preset sched'"});
    }
    warn_of_contradictions(replay(), scheduler(), report.warnings);
    for (const auto& [duration, starved] : starved_.sorted()) {
      const TaskSpan& span = starved.span;
      report.findings.push_back(
          {.kind = FindingKind::cpu_wait,
           // Halved, so that the finding about whatever held the CPU ranks above this one.
           .weight = std::chrono::duration<double>(duration).count() / 2,
           .summary = fmt::format("{} was ready to run, but waited {}{} for a CPU", name_and_tid(span.task),
                                  span.is_whole() ? "" : "at least ", format_duration(duration)),
           .start = span.begin,
           .end = span.end,
           .cpu = span.cpu,
           .tid = span.task.tid,
           .evidence = {fmt::format("{} of {} or more in all", format_count(starved_.offered(), "wait"),
                                    format_duration(kStarved))},
           .command = {"latency", "runqueue", "--than", fmt::format("{}ms", kStarved / 1ms), "--detail"},
           .may_be_other_cpu = starved.was_cpu_idle});
      add_cgroup_evidence(report.findings.back(), span.task);
    }
  }

  bool only_woken_ = false;
  ScopeFilter scope_;
  SubjectId subject_{};
  Longest<Starved> starved_{1};
};

}  // namespace

void add_latency_runqueue_analysis(std::vector<AnalysisEntry>& all) {
  all.push_back({.name = "latency runqueue",
                 .summary = "How long tasks waited for a CPU",
                 .examples = "kreel latency runqueue trace.kreel\n"
                             "kreel latency runqueue --by cpu --heatmap waits.svg trace.kreel\n"
                             "kreel latency runqueue --than 10ms --detail trace.kreel",
                 .preset = "sched",
                 .diagnoses = true,
                 .make = [] { return std::make_unique<RunqueueLatency>(); }});
}

}  // namespace kreel::analyzer
