// The model of time, on built traces whose right answer is known to the nanosecond.
#include <gmock/gmock.h>

#include "analysed.h"
#include "analyzer/models/time/account_book.h"
#include "format/model/counter_notes.h"
#include "format/system/kernel/common_flags.h"
#include "support/trace_builder.h"

namespace kreel::test {
namespace {

using namespace std::chrono_literals;
using testing::HasSubstr;

// Tasks that take turns on one CPU.
class Machine {
 public:
  Machine() {
    built.declare("sched:sched_switch", "prev_pid:s32 prev_state next_pid:s32");
    built.declare("sched:sched_waking", "common_flags:u8 pid:s32");
  }

  void enter(Duration time, int tid) {
    built.at(time).cpu(1).task(0, "idle").stack({}).add("sched:sched_switch", {{"next_pid", tid}});
  }
  void leave(Duration time, int tid, int state, const std::string& function, int next = 0) {
    built.at(time).cpu(1).task(tid, name_of(tid)).stack({"schedule", function});
    built.add("sched:sched_switch", {{"prev_pid", tid}, {"prev_state", state}, {"next_pid", next}});
  }
  void wake(Duration time, int tid, int waker, const std::vector<std::string>& stack = {}) {
    built.at(time).cpu(1).task(waker, name_of(waker)).stack(stack);
    const int flags = std::ranges::count(stack, "hrtimer_interrupt") > 0 ? common_flags::kHardIrq : 0;
    built.add("sched:sched_waking", {{"common_flags", flags}, {"pid", tid}});
  }
  std::string name_of(int tid) const { return program.empty() ? "task" + std::to_string(tid) : program; }

  std::string program;  // the name of all tasks, if set
  TraceBuilder built;
};

// The trace lasts as long as `machine`. For two seconds, task 7 runs for 1 ms and is then throttled for 3 ms.
std::string many_short_waits(Machine&& machine = {}) {
  for (Duration time = 1s; time < 3s; time += 4ms) {
    machine.enter(time, 7);
    machine.leave(time + 1ms, 7, 2, "balance_dirty_pages");
    machine.wake(time + 4ms, 7, 0);
  }
  machine.enter(3s, 7);
  return machine.built.finish(4s);
}

TEST(Why, ManyShortWaitsAddUpExactlyInAnyWindow) {
  const Analysed result =
      analyse("why", {"--pid", "7", "--from", "1.5s", "--to", "2.3s"}, many_short_waits());
  EXPECT_EQ(result["total_ns"], ns(800ms));
  ASSERT_EQ(result["causes"].size(), 2);
  EXPECT_EQ(result["causes"][0].at("kind"), "writeback");
  EXPECT_EQ(result["causes"][0].at("time_ns"), ns(600ms));
  EXPECT_EQ(result["causes"][0].at("estimated"), false);
  EXPECT_EQ(result["causes"][1].at("time_ns"), ns(200ms));
}

TEST(Why, DiagnoseJudgesASelectionOnItsOwnScale) {
  const Json findings =
      analyse("diagnose", {"--from", "1.5s", "--to", "2.3s"}, many_short_waits())["findings"];
  ASSERT_EQ(findings.size(), 1);
  EXPECT_EQ(findings[0].at("kind"), "dirty-throttling");
  EXPECT_THAT(findings[0].at("summary").get<std::string>(), HasSubstr("task7 (7) lost 600 ms"));
}

TEST(Why, TheChainGoesThroughAWakerThatWasPreempted) {
  Machine machine;
  machine.enter(900ms, 7);
  machine.leave(1s, 7, 1, "pipe_read", 8);
  machine.leave(1010ms, 8, 0, "anywhere", 9);
  machine.leave(1990ms, 9, 1, "do_nanosleep", 8);
  machine.wake(2s, 7, 8);
  machine.leave(2s, 8, 1, "do_nanosleep", 7);
  const Analysed result =
      analyse("why", {"--pid", "7", "--from", "1s", "--to", "2.1s"}, machine.built.finish(3s));
  EXPECT_EQ(result["causes"].at(0).at("kind"), "pipe");
  EXPECT_EQ(result["causes"].at(0).at("by_tid"), 8);
  const Json root = result["chain"].at(0);
  EXPECT_EQ(root.at("kind"), "cpu-wait");
  EXPECT_EQ(root.at("time_ns"), ns(980ms));
  EXPECT_THAT(root.at("by").get<std::string>(), HasSubstr("task9 (9) 100%"));
}

TEST(Why, ATimerIsNotMistakenForTheCodeThatItInterrupted) {
  Machine machine;
  machine.enter(900ms, 7);
  machine.leave(1s, 7, 1, "futex_wait", 8);
  machine.wake(2s, 7, 8, {"hrtimer_wakeup", "hrtimer_interrupt", "tcp_sendmsg"});
  machine.leave(2s, 8, 1, "do_nanosleep", 7);
  const Analysed result =
      analyse("why", {"--pid", "7", "--from", "1s", "--to", "2s"}, machine.built.finish(3s));
  EXPECT_EQ(result["causes"].at(0).at("kind"), "idle");
}

TEST(Why, AnAlarmDoesNotEndAWaitForALockThatIsHandedOverBySignal) {
  for (const auto& [last_waker, kind] :
       {std::pair{"kill_pid_info", "user-lock"}, std::pair{"hrtimer_interrupt", "idle"}}) {
    Machine machine;
    machine.program = "postgres";
    machine.enter(900ms, 7);
    machine.leave(1s, 7, 1, "ep_poll");
    machine.wake(2s, 7, 0, {"kill_pid_info", "it_real_fn", "hrtimer_interrupt"});
    machine.enter(2s, 7);
    machine.leave(2001ms, 7, 1, "ep_poll", 8);
    machine.wake(2500ms, 7, 8, {last_waker});
    machine.leave(2500ms, 8, 1, "ep_poll", 7);
    const Analysed result =
        analyse("why", {"--pid", "7", "--from", "1s", "--to", "2.5s"}, machine.built.finish(3s));
    EXPECT_EQ(result["causes"].at(0).at("kind"), kind);
    EXPECT_EQ(result["causes"].at(0).at("time_ns"), ns(1499ms));
  }
}

TEST(Why, OffCpuTimeRanksByTheFunctionThatWaited) {
  EXPECT_EQ(analyse("profile", {"--off-cpu"}, many_short_waits())["rows"].at(0).at("name"),
            "balance_dirty_pages");
}

TEST(Why, AWallClockFlameGraphHasRunningAndWaitingTime) {
  const Analysed result = analyse("flame", {"--wall", "--from", "1s", "--to", "3s"}, many_short_waits());
  EXPECT_EQ(result["total"], ns(2s));
  EXPECT_EQ(result["stacks"].at(0).at("weight"), ns(1500ms));
}

TEST(AccountBook, ShrinkingKeepsTheSumOfTheWindowAndAShortPeak) {
  using namespace analyzer;
  constexpr size_t kMost = 200;
  const TimeRange window{Time{1000s}, Time{2000s}};
  AccountBook book(window, kMost);
  Account& account = book.of({Pid{7}, Tid{7}});
  double added = 0;
  for (Time time{990s}; time < Time{2010s}; time += 100ms) {
    const bool is_peak = time >= Time{1500s} && time < Time{1503s};
    const TimeRange range{time, time + (is_peak ? 100ms : 1ms)};
    book.add(account, {.range = range, .time = nanoseconds_in(range), .state = TaskState::runnable});
    added += window.contains(time) ? nanoseconds_in(range) : 0;
  }
  EXPECT_LE(account.bookings.size(), kMost);
  double kept = 0, dense = 0;
  for (const Booking& one : account.bookings) {
    kept += window.contains(one.range.begin) ? one.time : 0;
    dense += one.density() >= 0.2 && one.range.touches(Time{1500s}, Time{1503s}) ? one.time : 0;
  }
  EXPECT_EQ(kept, added);
  EXPECT_GE(dense, 3e9);
}

// A real PostgreSQL waited in fdatasync while another program read pages that DAMON had evicted.
TEST(Thrashing, NeedsAShortageOfMemoryAndATaskThatReads) {
  constexpr int64_t kTotal = int64_t{16} << 30;
  for (const auto& [function, free, expected] : {std::tuple{"folio_wait_bit_common", kTotal / 100, true},
                                                 std::tuple{"folio_wait_bit_common", kTotal / 2, false},
                                                 std::tuple{"blkdev_issue_flush", kTotal / 100, false}}) {
    Machine machine;
    machine.built.info.settings.set(counter_notes::kIntervalSetting, "1000000000");
    for (Duration time = 1s; time < 5s; time += 4ms) {
      const int64_t second = time / 1s;
      for (const auto& [name, value] : {std::pair{"total_bytes", kTotal},
                                        {"free_bytes", free},
                                        {"refaults_total", 2000 * second},
                                        {"#", second}}) {
        if (time % 1s == 0s)
          machine.built.at(time).add("kreel:counter",
                                     {{"group", "memory"}, {"name", name}, {"value", value}});
      }
      machine.enter(time, 7);
      machine.leave(time + 1ms, 7, 2, function);
      machine.wake(time + 4ms, 7, 0);
    }
    const std::string findings = analyse("diagnose", {}, machine.built.finish(5s))["findings"].dump();
    EXPECT_EQ(findings.find("thrashing") != std::string::npos, expected) << function << " " << free;
  }
}

// The emulator has no steal time, so this one incident is tested on a built trace.
TEST(Steal, IsAFindingOnlyIfItIsALargeShareOfWhatTheTasksWanted) {
  for (const auto& [stolen, expected] : {std::pair{600ms, 1}, std::pair{50ms, 0}}) {
    TraceBuilder built;
    built.info.settings.set(counter_notes::kIntervalSetting, "1000000000");
    for (int second = 1; second < 9; ++second) {
      for (const auto& [name, value] :
           {std::pair{"steal_ns", ns(stolen) * second}, {"user_ns", ns(1s) * second}, {"#", second}})
        built.at(second * 1s).add("kreel:counter", {{"group", "cpu"}, {"name", name}, {"value", value}});
    }
    const Json findings = analyse("diagnose", {}, built.finish(10s))["findings"];
    ASSERT_EQ(findings.size(), expected);
    for (const Json& finding : findings)
      EXPECT_THAT(finding.at("summary").get<std::string>(), HasSubstr("stole 4.20 s"));
  }
}

}  // namespace
}  // namespace kreel::test
