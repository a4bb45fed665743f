// Where each task's time went, and its long sleeps.
#include <absl/container/flat_hash_map.h>
#include <fmt/core.h>

#include "analyzer/analyses/common/analysis.h"
#include "analyzer/analyses/common/grouping.h"
#include "analyzer/analyses/latency/long_blocks.h"
#include "analyzer/analyses/latency/waker_cells.h"
#include "analyzer/models/scheduler/scheduler_checks.h"
#include "analyzer/replay/empty_selection.h"
#include "analyzer/results/distribution.h"
#include "analyzer/results/longest.h"
#include "format/base/units.h"

namespace kreel::analyzer {
namespace {

constexpr size_t kSpansOverThreshold = 10'000;
constexpr size_t kSpansByDefault = 5;

struct StateColumn {
  TaskState state;
  std::string_view key, title;
};
constexpr std::array<StateColumn, 6> kStates{{{TaskState::running, "running_ns", "RUNNING"},
                                              {TaskState::runnable, "runnable_ns", "RUNNABLE"},
                                              {TaskState::blocked, "blocked_ns", "D"},
                                              {TaskState::sleeping, "sleeping_ns", "S"},
                                              {TaskState::idle, "idle_ns", "I"},
                                              {TaskState::stopped, "stopped_ns", "T"}}};

struct TaskTimes {
  Task task;
  std::array<Duration, kTaskStates> in_state{};

  Duration operator[](TaskState state) const { return in_state[raw(state)]; }
};

// Each report adds the open spans to a copy of this, so that they do not count twice when they end.
struct Totals {
  explicit Totals(size_t spans = 1) : blocked(spans), sleeping(spans) {}

  absl::flat_hash_map<TaskSerial, TaskTimes> tasks;
  std::array<Distribution, kTaskStates> whole_spans, picked_spans;
  bool has_sampled_runs = false;
  Longest<TaskSpan> blocked, sleeping;
};

class TaskStateAnalysis final : public Analysis {
 public:
  void declare(Options& options) override {
    options.flag("-S,--interruptible", "Show only sleeps in state S", only_sleeping_);
    options.flag("-D,--uninterruptible", "Show only sleeps in state D", only_blocked_);
    options.value("--than", "DURATION",
                  "List the sleeps longer than this, with stack traces (default: the longest few)",
                  store(than_, parse_duration_or_ms));
  }

  void start(Replay& replay) override {
    replay_ = &replay;
    scheduler_ = &replay.model<Scheduler>();
    scheduler_->keep_stacks();
    require_all_switches(replay, *scheduler_);
    scope_ = ScopeFilter(replay.selection());
    counted_ = replay.selection().range;
    totals_ = Totals(than_ ? kSpansOverThreshold : kSpansByDefault);
    for (const StateColumn& column : kStates) {
      if (wants_only_findings() && column.state != TaskState::blocked) continue;
      scheduler_->on_span({column.state}, [this](const TaskSpan& span) {
        if (!is_selected(span)) return;
        add(totals_, span);
        if (span.state == TaskState::blocked) long_blocks_.add(span, *replay_);
        if (has_listener()) announce_if_long(span);
      });
    }
    if (wants_only_findings()) return;
    scheduler_->on_sampled_run([this](const TaskSpan& span) {
      if (!is_selected(span)) return;
      add(totals_, span);
      totals_.has_sampled_runs = true;
    });
  }

  bool announces() const override { return than_.has_value(); }

  Report report(Replay& replay) override {
    Totals totals = totals_;
    scheduler_->visit_open_spans([&](const TaskSpan& span) {
      if (is_selected(span)) add(totals, span);
    });
    Report report{.tables = {state_table(totals), task_table(totals), span_table(totals)},
                  .findings = long_blocks_.findings(replay)};
    const uint64_t spans = totals.blocked.offered() + totals.sleeping.offered();
    if (than_)
      warn_of_cut_list("longest", report.tables.back().rows.size(), spans, "sleep", "raise --than",
                       report.warnings);
    if (scheduler_->events().wakeups == nullptr) {
      report.warnings.push_back({WarningCode::missing_events,
                                 "wakeups were not recorded for the whole machine, so a sleep includes the "
                                 "wait for a CPU after it; record with '--preset sched'"});
    }
    if (totals.tasks.empty()) warn_of_empty_selection(replay, "task", report.warnings);
    warn_of_contradictions(replay, *scheduler_, report.warnings);
    return report;
  }

  void next_interval() override {
    totals_ = Totals(than_ ? kSpansOverThreshold : kSpansByDefault);
    long_blocks_ = {};
    counted_.begin = std::max(counted_.begin, replay_->observed_end());
  }

 private:
  bool is_selected(const TaskSpan& span) const {
    const Selection& selection = replay_->selection();
    return scope_.admits(span) && counted_.touches(span.begin, span.end) && selection.has_task(span.task) &&
           (selection.cpus.empty() || (span.cpu != Cpu::none && selection.has_cpu(span.cpu)));
  }

  bool lists(TaskState state) const {
    return (state == TaskState::blocked && (only_blocked_ || !only_sleeping_)) ||
           (state == TaskState::sleeping && (only_sleeping_ || !only_blocked_));
  }

  bool is_worth_listing(const TaskSpan& span) const {
    if (than_) return span.duration() > *than_;
    // Skip sleeps in S without a start or end, unless tasks were selected: the longest are idle daemons.
    return span.state == TaskState::blocked || span.is_whole() || span.is_picked ||
           replay_->selection().restricts_tasks();
  }

  void announce_if_long(const TaskSpan& span) const {
    if (!than_ || !lists(span.state) || span.duration() <= *than_) return;
    announce({Alert::Kind::outlier, span.begin, span.end,
              fmt::format("Sleep in {}: {}{}, {}", to_string(span.state), span.is_whole() ? "" : "at least ",
                          format_duration(span.duration()), name_and_tid(span.task))});
  }

  void add(Totals& totals, const TaskSpan& span) const {
    TaskTimes& times = totals.tasks[span.serial];
    times.task = span.task;
    times.in_state[raw(span.state)] +=
        elapsed(std::max(span.begin, counted_.begin), std::min(span.end, counted_.end));
    if (span.is_picked) totals.picked_spans[raw(span.state)].add(span.duration());
    if (span.is_whole() && !span.is_picked) totals.whole_spans[raw(span.state)].add(span.duration());
    if (!lists(span.state) || !is_worth_listing(span)) return;
    (span.state == TaskState::blocked ? totals.blocked : totals.sleeping).offer(span.duration(), [&] {
      return span;
    });
  }

  Table state_table(const Totals& totals) const {
    Table table{.key = "states",
                .title = "Time in each state (only TOTAL includes periods with an unknown start or end)",
                .columns = {{"state", "STATE", kKey}, {"total_ns", "TOTAL", kMeasure}}};
    if (totals.has_sampled_runs) table.columns.back().accuracy = Accuracy::estimate;
    for (Column& column : statistics_columns()) table.columns.push_back(std::move(column));
    for (const StateColumn& column : kStates) {
      Duration total{};
      for (const auto& [serial, times] : totals.tasks)
        total += std::min(times[column.state], Duration::max() - total);
      if (total == Duration::zero() || ((only_blocked_ || only_sleeping_) && !lists(column.state))) continue;
      table.rows.push_back({to_string(column.state), total});
      append_statistics(table.rows.back(), totals.whole_spans[raw(column.state)],
                        totals.picked_spans[raw(column.state)]);
    }
    return table;
  }

  // Tasks are ranked by their time in the states of -S and -D, or by default running, runnable and blocked.
  Duration weight(const TaskTimes& times) const {
    if (only_blocked_ || only_sleeping_)
      return times[TaskState::blocked] * only_blocked_ + times[TaskState::sleeping] * only_sleeping_;
    return times[TaskState::running] + times[TaskState::runnable] + times[TaskState::blocked];
  }

  Table task_table(const Totals& totals) const {
    Table table{.key = "tasks",
                .columns = {{"comm", "TASK", kKey}, {"pid", "", kKey}, {"tid", "TID", kKey}},
                .is_ranked = true};
    for (const StateColumn& column : kStates)
      table.columns.push_back({std::string(column.key), std::string(column.title), kMeasure});
    if (totals.has_sampled_runs)
      std::ranges::find(table.columns, "running_ns", &Column::key)->accuracy = Accuracy::estimate;
    for (Column& column : cgroup_columns()) table.columns.push_back(std::move(column));
    std::vector<std::pair<TaskSerial, TaskTimes>> tasks(totals.tasks.begin(), totals.tasks.end());
    std::ranges::sort(tasks, {},
                      [&](const auto& entry) { return std::pair(-weight(entry.second), entry.first); });
    for (const auto& [serial, times] : tasks) {
      if ((only_blocked_ || only_sleeping_) && weight(times) == Duration::zero()) break;
      table.rows.push_back({times.task.comm.view(), times.task.pid, times.task.tid});
      for (const StateColumn& column : kStates) table.rows.back().emplace_back(times[column.state]);
      append_cgroup(table.rows.back(), times.task);
    }
    return table;
  }

  static Value describe_bounds(const TaskSpan& span) {
    std::vector<std::string> words;
    if (span.begins != Bound::seen)
      words.emplace_back(span.begins == Bound::edge ? "began before the trace"
                         : span.is_picked           ? "start not seen"
                                                    : "start lost");
    if (span.ends != Bound::seen)
      words.emplace_back(span.ends == Bound::edge ? "ongoing" : span.is_picked ? "end not seen" : "end lost");
    return words.empty() ? Value() : Value(std::move(words));
  }

  std::string no_span_text() const {
    const std::string_view state = only_blocked_ == only_sleeping_ ? "" : only_blocked_ ? " in D" : " in S";
    if (than_) return fmt::format("No sleep{} was longer than {}.", state, format_duration(*than_));
    if (!lists(TaskState::sleeping)) return "No task slept in D.";
    return fmt::format("No sleep{} has a known start and end; --than lists the others too.", state);
  }

  Table span_table(const Totals& totals) const {
    Table table{.key = "spans",
                .title = than_ ? "Sleeps longer than " + format_duration(*than_)
                               : "The longest sleeps; --than lists more",
                .columns = {{"comm", "TASK", kKey},
                            {"pid", "", kKey},
                            {"tid", "TID", kKey},
                            {"state", "STATE", kKey},
                            {"start_ns", "START", kKey},
                            {"duration_ns", "DURATION", kMeasure},
                            {"ongoing", ""},
                            {"began_earlier", ""},
                            {"cut_by_gap", ""},
                            {"open_ends", "LOWER BOUND BECAUSE"},
                            {"cpu", "CPU", kKey},
                            {"stack", "STACK"}},
                .when_empty = no_span_text(),
                .is_ranked = true};
    if (!scheduler_->events().switches->attributes.has("stack"))
      table.title += " (record with -g for stacks)";
    for (Column& column : waker_columns()) table.columns.push_back(std::move(column));
    for (Column& column : cgroup_columns()) table.columns.push_back(std::move(column));
    // List state D first. A long sleep in D is rare, and would be lost among the sleeps in S.
    for (const Longest<TaskSpan>* spans : {&totals.blocked, &totals.sleeping}) {
      for (const auto& [duration, span] : spans->sorted()) {
        table.rows.push_back({span.task.comm.view(), span.task.pid, span.task.tid, to_string(span.state),
                              span.begin, duration, span.ends == Bound::edge, span.begins == Bound::edge,
                              span.begins == Bound::gap || span.ends == Bound::gap, describe_bounds(span),
                              span.cpu, replay_->name(span.stack)});
        append_waker(table.rows.back(), span.waker, *replay_);
        append_cgroup(table.rows.back(), span.task);
      }
    }
    return table;
  }

  bool only_sleeping_ = false;
  bool only_blocked_ = false;
  std::optional<Duration> than_;

  Replay* replay_ = nullptr;
  Scheduler* scheduler_ = nullptr;
  ScopeFilter scope_;
  TimeRange counted_;  // the part of the selected time that no earlier interval has reported
  Totals totals_;
  LongBlocks long_blocks_;
};

}  // namespace

void add_task_state_analysis(std::vector<AnalysisEntry>& all) {
  all.push_back({.name = "task-state",
                 .summary = "Time in each state, and long sleeps with their stacks and wakers",
                 .examples = "kreel task-state trace.kreel\n"
                             "kreel task-state -D --than 100ms --comm 'postgres*' trace.kreel",
                 .preset = "sched",
                 .diagnoses = true,
                 .make = [] { return std::make_unique<TaskStateAnalysis>(); }});
}

}  // namespace kreel::analyzer
