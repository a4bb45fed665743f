#include <gmock/gmock.h>

#include "analysed.h"
#include "analyzer/analyses/common/analysis.h"
#include "format/model/wait_events.h"
#include "support/event_formats.h"
#include "support/old_kernels.h"
#include "support/trace_builder.h"

namespace kreel::test {

using namespace analyzer;

namespace {

using namespace std::chrono_literals;

// A kernel's scheduler events, and its numbers for the states that differ.
struct Layout {
  EventType switches, wakeups;
  uint64_t preempted = 0, dead = 0, idle = 0;  // `idle` is 0 where there is no such state
};

Layout own_layout(uint64_t preempted, const std::string& letters, uint64_t dead, uint64_t idle,
                  uint32_t state_size) {
  const std::string bit = std::to_string(preempted), state = "REC->prev_state & (" + bit + "-1)";
  Layout layout{make_format({{"char prev_comm[16]", 16},
                             {"pid_t prev_pid", 4, true},
                             {"long prev_state", state_size, true},
                             {"char next_comm[16]", 16},
                             {"pid_t next_pid", 4, true}},
                            R"("%s %s%s %s", REC->prev_comm, )" + state + " ? __print_flags(" + state +
                                R"(, "|", {1, "S"}, {2, "D"}, )" + letters +
                                R"() : "R", REC->prev_state & )" + bit + R"( ? "+" : "", REC->next_comm)")
                    .type,
                make_format({{"char comm[16]", 16}, {"pid_t pid", 4, true}, {"int target_cpu", 4, true}},
                            R"("%s", REC->comm)")
                    .type,
                preempted, dead, idle};
  layout.switches.name = "sched:sched_switch";
  layout.wakeups.name = "sched:sched_waking";
  return layout;
}

Layout modern_layout() { return own_layout(256, R"({16, "X"}, {128, "I"})", 16, 128, 8); }

constexpr uint64_t kS = 1, kD = 2;

// Task N is named "tN".
class SchedTrace {
 public:
  explicit SchedTrace(const Layout& layout = modern_layout()) : wakeups_(layout.wakeups.name) {
    built.declare(layout.switches);
    built.declare(layout.wakeups);
    built.declare(wait_events::make_ongoing_wait_type());
    has_success_ = layout.wakeups.find_field("success") != nullptr;
  }

  void run(Duration time, int prev, uint64_t state, int next, uint32_t on = 0) {
    built.at(time).cpu(on).task(prev, name(prev)).stack({"schedule", "wait_of_" + name(prev)});
    built.add("sched:sched_switch", {{"prev_pid", prev},
                                     {"prev_comm", name(prev)},
                                     {"prev_state", state},
                                     {"next_pid", next},
                                     {"next_comm", name(next)}});
  }
  void wake(Duration time, int waker, int woken, uint64_t flags = 0) {
    built.at(time).cpu(1).task(waker, name(waker)).stack({"wake_up"});
    std::vector<std::pair<std::string, TraceBuilder::Value>> fields{
        {"pid", woken}, {"comm", name(woken)}, {"common_flags", flags}};
    if (has_success_) fields.emplace_back("success", 1);
    built.add(wakeups_, fields);
  }
  void look(Duration time, int tid, char state, int switches) {
    built.at(time)
        .task(tid, name(tid))
        .stack({"stuck"})
        .add("kreel:task_state", {{"state", state}, {"switches", switches}});
  }
  // The sampler saw the task blocked from `begin` until `seen`, and says so only at `time`.
  void late_note(Duration time, int tid, Duration begin, Duration seen) {
    built.at(time).task(tid, name(tid));
    built.add(wait_events::kOngoingWait,
              {{"state", 'D'}, {"duration_ns", ns(seen - begin)}, {"ended_ago_ns", ns(time - seen)}});
  }
  void fork(Duration time, int parent, int child) {
    built.at(time)
        .task(child, name(child), child, time)
        .add("kreel:task_start", {{"parent_pid", parent}, {"parent_tid", parent}});
  }

  TraceBuilder built;

 private:
  static std::string name(int tid) { return "t" + std::to_string(tid); }
  std::string wakeups_;
  bool has_success_ = false;
};

Json spans_of(const std::string& path) { return analyse("task-state", {"--than", "0"}, path)["spans"]; }

void expect_the_same_states(const Layout& layout) {
  SchedTrace trace(layout);
  trace.run(10ms, 0, 0, 1);
  trace.run(20ms, 1, kD, 2);
  trace.wake(50ms, 9, 1);
  trace.run(55ms, 2, layout.preempted, 1);
  trace.run(60ms, 1, kS, 2);
  trace.run(70ms, 2, layout.dead, 3);
  trace.run(80ms, 3, layout.idle != 0 ? layout.idle : layout.dead, 0);
  const Analysed result = analyse("task-state", {}, trace.built.finish(100ms));
  std::map<std::string, std::vector<int64_t>> ms;
  for (const Json& task : result["tasks"]) {
    for (const char* key : {"running_ns", "runnable_ns", "blocked_ns", "sleeping_ns", "idle_ns"})
      ms[task.at("comm")].push_back(task.at(key).get<int64_t>() / 1'000'000);
  }
  const decltype(ms) expected{
      {"t1", {15, 5, 30, 40, 0}}, {"t2", {45, 5, 0, 0, 0}}, {"t3", {10, 0, 0, 0, layout.idle != 0 ? 20 : 0}}};
  EXPECT_EQ(ms, expected);
}

TEST(TaskState, IsTheSameWhateverNumbersTheKernelUses) {
  expect_the_same_states(modern_layout());
  for (const OldKernel& kernel : old_kernels()) {
    SCOPED_TRACE(kernel.name);
    expect_the_same_states({kernel.type("sched:sched_switch"), kernel.type("sched:sched_wakeup"),
                            kernel.preempted, kernel.dead, kernel.idle});
  }
}

TEST(TaskState, TellsAnInterruptFromTheTaskThatItInterrupted) {
  SchedTrace trace;
  trace.run(10ms, 1, kD, 2);
  trace.run(20ms, 2, kD, 0);
  trace.wake(50ms, 9, 1);
  trace.wake(51ms, 9, 2, 0x08);
  const Json spans = spans_of(trace.built.finish(100ms));
  EXPECT_EQ(spans.at(0).at("waker_tid"), 9);
  EXPECT_EQ(spans.at(0).at("waker_stack"), Json({"wake_up"}));
  EXPECT_EQ(spans.at(0).at("stack"), Json({"schedule", "wait_of_t1"}));
  EXPECT_EQ(spans.at(1).at("waker_kind"), "interrupt");
  EXPECT_TRUE(spans.at(1).at("waker_tid").is_null());
}

TEST(TaskState, CutsASleepAtALoss) {
  SchedTrace trace;
  trace.run(10ms, 1, kD, 0);
  trace.built.gap(30ms, 40ms, 5, GapReason::lost, Cpu{1});
  trace.wake(900ms, 9, 1);
  const Analysed result = analyse("task-state", {}, trace.built.finish(1s));
  ASSERT_EQ(result["spans"].size(), 1);
  EXPECT_EQ(result["spans"][0].at("duration_ns"), ns(20ms));
  EXPECT_EQ(result["spans"][0].at("cut_by_gap"), true);
  EXPECT_EQ(result["spans"][0].at("ongoing"), false);
  EXPECT_TRUE(result.report.findings.empty());
}

TEST(TaskState, ANoteThatComesAfterItsThreadsExitAddsNothing) {
  SchedTrace trace;
  trace.run(200ms, 1, kD, 0);
  trace.wake(1s, 9, 1);
  trace.run(1001ms, 0, 0, 1);
  trace.run(1002ms, 1, modern_layout().dead, 0);
  // So many others exit that the list of exits is thinned.
  for (int tid = 100; tid < 400; ++tid) trace.built.at(1050ms).task(tid, "other").add("kreel:task_exit");
  trace.late_note(1100ms, 1, 200ms, 900ms);
  trace.late_note(1100ms, 100, 200ms, 900ms);
  const Json spans = spans_of(trace.built.finish(10s));
  ASSERT_EQ(spans.size(), 1);
  EXPECT_EQ(spans[0].at("duration_ns"), ns(800ms));
}

TEST(TaskState, ANoteOfTheNextThreadWithTheSameIdCounts) {
  SchedTrace trace;
  trace.run(1s, 1, modern_layout().dead, 0);
  trace.late_note(3s, 1, 2s, 2900ms);
  EXPECT_EQ(spans_of(trace.built.finish(10s)).at(0).at("duration_ns"), ns(8s));
}

TEST(TaskState, ALookFromBeforeTheTraceProvesNoBlockInIt) {
  SchedTrace trace;
  trace.late_note(10ms, 1, -1s, -100ms);
  EXPECT_THAT(spans_of(trace.built.finish(10s)), testing::IsEmpty());
}

// Tracepoints know the thread by another id, so no event would end its block.
TEST(TaskState, InAPidNamespaceANoteProvesABlockOnlyUntilItsLook) {
  SchedTrace trace;
  trace.built.info.pid_namespace = 1;
  trace.late_note(1s, 1, 200ms, 900ms);
  EXPECT_EQ(spans_of(trace.built.finish(10s)).at(0).at("duration_ns"), ns(700ms));
}

TEST(TaskState, CarriesASleepOverALossOnlyIfTheTaskProvablyNeverRan) {
  SchedTrace trace;
  for (const int tid : {1, 2}) trace.look(5ms, tid, 'D', 7);
  trace.built.gap(30ms, 40ms);
  trace.look(90ms, 1, 'D', 7);
  trace.look(90ms, 2, 'D', 8);
  const Json spans = spans_of(trace.built.finish(100ms));
  ASSERT_EQ(spans.size(), 3);
  EXPECT_EQ(spans[0].at("tid"), 1);
  EXPECT_EQ(spans[0].at("duration_ns"), ns(100ms));
  EXPECT_EQ(spans[0].at("began_earlier"), true);
  EXPECT_EQ(spans[0].at("ongoing"), true);
  EXPECT_EQ(spans[0].at("stack"), Json({"stuck"}));
  EXPECT_EQ(spans[1].at("start_ns"), ns(40ms));
  EXPECT_EQ(spans[2].at("duration_ns"), ns(30ms));
}

TEST(TaskState, GivesNoStatisticsOfSpansThatWereNeverSeenWhole) {
  SchedTrace trace;
  trace.run(10ms, 1, kD, 0);
  const Json state = analyse("task-state", {"-D"}, trace.built.finish(1s))["states"].at(0);
  EXPECT_EQ(state.at("total_ns"), ns(990ms));
  EXPECT_EQ(state.at("count"), 0);
  EXPECT_TRUE(state.at("min_ns").is_null());
  EXPECT_TRUE(state.at("max_ns").is_null());
}

TEST(TaskState, SaysSoWhenThereIsNothingToList) {
  SchedTrace trace;
  trace.run(10ms, 1, kS, 0);
  const std::string path = trace.built.finish(1s);
  EXPECT_EQ(kreel({"task-state", "-D", path}).out, "No task slept in D.\n");
  EXPECT_THAT(kreel({"task-state", "--pid", "77", path}).err, testing::HasSubstr("no task matches --pid"));
}

TEST(TaskState, WarnsOfAContradictionOnlyIfItsTaskIsSelected) {
  SchedTrace trace;
  trace.run(10ms, 3, kS, 1);
  trace.run(20ms, 2, kS, 0);
  const std::string path = trace.built.finish(1s);
  EXPECT_THAT(texts_of(analyse("task-state", {"--pid", "1,3"}, path).report.warnings),
              testing::ElementsAre(testing::AllOf(testing::HasSubstr("left out 1 span, of up to 10.0 ms"),
                                                  testing::Not(testing::HasSubstr("BPF")))));
  EXPECT_THAT(texts_of(analyse("task-state", {"--pid", "3"}, path).report.warnings), testing::IsEmpty());
}

TEST(TaskState, TakesAReusedTidForANewTask) {
  SchedTrace trace;
  trace.run(10ms, 1, kD, 0);
  trace.fork(500ms, 9, 1);
  trace.run(600ms, 0, 0, 1);
  const Analysed result = analyse("task-state", {"--than", "0"}, trace.built.finish(1s));
  EXPECT_TRUE(result["spans"].empty());
  EXPECT_EQ(result["tasks"].size(), 2);
}

TEST(TaskState, SharesTimeAmongIntervals) {
  SchedTrace trace;
  trace.run(50ms, 1, kD, 0);
  trace.wake(220ms, 9, 1);
  std::vector<int64_t> blocked;
  for (const Analysed& result : analyse_intervals("task-state", {"-D"}, trace.built.finish(300ms), 100ms))
    blocked.push_back(result["tasks"].at(0).at("blocked_ns"));
  EXPECT_THAT(blocked, testing::ElementsAre(ns(50ms), ns(100ms), ns(20ms)));
}

TEST(TaskState, IsAboutTheRecordedCommandAndItsChildren) {
  SchedTrace trace;
  trace.built.info.scope.pids = {Pid{1}};
  for (EventType& type : trace.built.info.types) type.whole_machine = true;
  trace.fork(1ms, 1, 2);
  trace.run(10ms, 1, kD, 2);
  trace.run(20ms, 2, kD, 3);
  trace.run(30ms, 3, kD, 0);
  EXPECT_EQ(spans_of(trace.built.finish(100ms)).size(), 2);
  EXPECT_EQ(analyse("task-state", {"--pid", "3"}, trace.built.path())["spans"].size(), 1);
}

TEST(TaskState, RefusesSwitchesThatWereRecordedOnSomeCpusOnly) {
  SchedTrace trace;
  trace.built.info.scope.cpus = {Cpu{0}};
  EXPECT_THROW(spans_of(trace.built.finish(1s)), MissingEvents);
}

TEST(LatencyRunqueue, MeasuresWaitsAfterWakeupsAndPreemptions) {
  SchedTrace trace;
  trace.run(10ms, 1, kS, 2);
  trace.wake(20ms, 9, 1);
  trace.run(22ms, 2, 256, 3);
  trace.run(27ms, 3, kS, 1);
  trace.run(32ms, 1, kS, 2);
  const Analysed result = analyse("latency runqueue", {"--than", "6ms", "--detail"}, trace.built.finish(1s));
  EXPECT_EQ(result.row("t1").at("max_ns"), ns(7ms));
  EXPECT_EQ(result.row("t2").at("max_ns"), ns(10ms));
  const Json& woken = result["outliers"].at(1);
  EXPECT_EQ(woken.at("waker_tid"), 9);
  EXPECT_EQ(woken.at("events").size(), 3);
  ASSERT_EQ(woken.at("cpu_holders").size(), 2);
  EXPECT_EQ(woken.at("cpu_holders")[0].at("comm"), "t3");
  EXPECT_EQ(woken.at("cpu_holders")[0].at("duration_ns"), ns(5ms));
  EXPECT_EQ(analyse("latency runqueue", {"--woken"}, trace.built.path())["count"], 1);
  EXPECT_EQ(analyse("latency runqueue", {"--by", "cpu"}, trace.built.path()).row("CPU 0").at("count"), 2);
}

TEST(LatencyRunqueue, DoesNotTakeASleepForAWaitWhenAWakeupHitsARunningTask) {
  SchedTrace trace;
  trace.run(10ms, 0, 0, 1);
  trace.wake(11ms, 9, 1);
  trace.run(12ms, 1, kS, 0);
  trace.wake(500ms, 9, 1);
  trace.run(501ms, 0, 0, 1);
  // This one overtakes the switch.
  trace.wake(600ms, 9, 1);
  trace.run(601ms, 1, kS, 0);
  trace.run(604ms, 0, 0, 1);
  const Json row = analyse("latency runqueue", {}, trace.built.finish(1s)).row("t1");
  EXPECT_EQ(row.at("count"), 2);
  EXPECT_EQ(row.at("sum_ns"), ns(4ms));
}

TEST(LatencyRunqueue, MeasuresNothingAcrossALossAndListsAWaitThatGoesOn) {
  SchedTrace trace;
  trace.wake(10ms, 9, 1);
  trace.built.gap(20ms, 30ms);
  trace.wake(25ms, 9, 2);
  trace.run(40ms, 0, 0, 1);
  trace.run(50ms, 1, 256, 2);
  const Analysed result = analyse("latency runqueue", {"--than", "1ms"}, trace.built.finish(1s));
  EXPECT_EQ(result["count"], 0);
  ASSERT_EQ(result["outliers"].size(), 1);
  EXPECT_EQ(result["outliers"][0].at("ongoing"), true);
  EXPECT_EQ(result["outliers"][0].at("duration_ns"), ns(950ms));
}

}  // namespace
}  // namespace kreel::test
