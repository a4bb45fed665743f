// How long waits join the spans around a stretch at a lower level of detail.
#include <gmock/gmock.h>

#include "analysed.h"
#include "format/model/wait_events.h"
#include "format/model/wait_flags.h"
#include "support/trace_builder.h"

namespace kreel::test {
namespace {

using namespace std::chrono_literals;

// Task 7 has its switches recorded, except from 2 s to 6 s.
class LevelTrace {
 public:
  LevelTrace() {
    built.declare("sched:sched_switch", "prev_pid:s32 prev_state next_pid:s32");
    built.declare("sched:sched_waking", "pid:s32");
    built.declare(wait_events::make_long_wait_type());
    built.declare(wait_events::make_sampled_wait_type());
    built.writer().add_gap({TraceBuilder::kStart + 2s,
                            TraceBuilder::kStart + 6s,
                            Cpu::none,
                            GapReason::long_waits,
                            0,
                            {{TypeId{0}}, {TypeId{1}}}});
    enter(100ms);
  }

  void enter(Duration time) { built.at(time).task(0, "idle").add("sched:sched_switch", {{"next_pid", 7}}); }
  void leave(Duration time, int state) {
    built.at(time).task(7, "worker").stack({"schedule", "seen_at_switch"});
    built.add("sched:sched_switch", {{"prev_pid", 7}, {"prev_state", state}});
  }
  void wake(Duration time) { built.at(time).task(8, "waker").add("sched:sched_waking", {{"pid", 7}}); }
  void wait(Duration begin, Duration end, char state) {
    built.at(end).task(7, "worker").stack({"seen_by_bpf"});
    built.add(wait_events::kLongWait,
              {{"state", state}, {"flags", kWaitStartSeen | kWaitEndSeen}, {"duration_ns", ns(end - begin)}});
  }
  void note(Duration time) {
    built.at(time).task(7, "worker").add("kreel:task_state", {{"state", 'D'}, {"switches", 5}});
  }
  Analysed blocked() { return analyse("task-state", {"-D", "--than", "1ms"}, built.finish(10s)); }

  TraceBuilder built;
};

TEST(Levels, ABlockThatBeganAtTheFullLevelIsOneWholeSpanWithItsFirstStack) {
  LevelTrace trace;
  trace.leave(1s, 2);
  trace.note(3s);
  trace.wait(1s, 4s, 'D');
  const Analysed result = trace.blocked();
  EXPECT_EQ(result["tasks"].at(0).at("blocked_ns"), ns(3s));
  const Json longest = result["spans"].at(0);
  EXPECT_EQ(longest.at("duration_ns"), ns(3s));
  EXPECT_EQ(longest.at("cut_by_gap"), false);
  EXPECT_THAT(longest.at("stack"), testing::Contains("seen_at_switch"));
}

TEST(Levels, ABlockThatEndsAtTheFullLevelCountsOnceWhicheverEventComesFirst) {
  for (const Duration lead : {1us, -1us}) {
    for (const bool is_noted : {false, true}) {
      LevelTrace trace;
      if (is_noted) trace.note(7s);
      trace.wait(3s - lead, 8s - lead, 'D');
      trace.wake(8s);
      trace.enter(8100ms);
      const Json total = trace.blocked()["tasks"].at(0).at("blocked_ns");
      // If the wakeup has already ended the part that the note proved, the rest cannot be put before it.
      EXPECT_NEAR(total, static_cast<double>(ns(is_noted && lead < 0us ? 2s : 5s)), 1e4)
          << lead.count() << is_noted;
    }
  }
}

TEST(Levels, TimeWithoutLongWaitsBelongsToNoStateAndNoBlockIsInvented) {
  LevelTrace trace;
  trace.leave(1900ms, 2);
  trace.enter(7s);
  const Analysed result = trace.blocked();
  EXPECT_EQ(result["tasks"].at(0).at("blocked_ns"), ns(100ms));
  EXPECT_THAT(result.report.findings, testing::IsEmpty());
  EXPECT_EQ(result["accuracy"].at("tasks.blocked_ns"), "lower-bound");
}

TEST(Levels, LongWaitsForACpuCountInTheSumAndMaximumButNotInThePercentiles) {
  LevelTrace trace;
  trace.leave(1s, 0);
  trace.enter(1001ms);
  trace.leave(1800ms, 0);
  trace.wait(1800ms, 2300ms, 'R');
  trace.wait(4s, 4100ms, 'R');
  const Analysed result = analyse("latency runqueue", {}, trace.built.finish(10s));
  const Json& row = result.row("worker");
  EXPECT_EQ(row.at("count"), 3);
  EXPECT_EQ(row.at("sum_ns"), ns(601ms));
  EXPECT_EQ(row.at("max_ns"), ns(500ms));
  EXPECT_EQ(row.at("p99_ns"), ns(1ms));
  EXPECT_EQ(result["accuracy"].at("rows.p99_ns"), "estimate");
  EXPECT_EQ(result["accuracy"].at("rows.max_ns"), "lower-bound");
  EXPECT_FALSE(analyse("latency runqueue", {"--to", "1.5s"}, trace.built.path()).json.contains("accuracy"));
}

TEST(Levels, AWaitThatClaimsToBeOlderThanTheClockEndsAtTheTracesStart) {
  LevelTrace trace;
  trace.built.at(3s).task(9, "odd").add(
      wait_events::kSampledWait, {{"state", 'D'}, {"duration_ns", UINT64_MAX}, {"ended_ago_ns", ns(1s)}});
  trace.built.at(4s).add(wait_events::kSampledWait,
                         {{"state", 'D'}, {"duration_ns", UINT64_MAX}, {"ended_ago_ns", UINT64_MAX}});
  EXPECT_EQ(trace.blocked()["tasks"].at(0).at("blocked_ns"), ns(2s));
}

}  // namespace
}  // namespace kreel::test
