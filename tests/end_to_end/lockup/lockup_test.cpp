// Cases that the guest cannot produce: bare metal, NMIs, and traces that stop at a chosen moment.
#include <gmock/gmock.h>

#include "support/json.h"
#include "support/rows.h"
#include "support/trace_builder.h"

namespace kreel::test {
namespace {

using namespace std::chrono_literals;
using testing::Contains;
using testing::HasSubstr;
using testing::IsEmpty;

constexpr int64_t ns(Duration duration) { return duration.count(); }

// Two CPUs under the lockup preset at 100 Hz. Each call adds one CPU's samples in [from, to).
class Lockups : public testing::Test {
 protected:
  Lockups() {
    trace.declare("cpu-clock", "", EventSource::software).attributes.set("freq", "100");
    trace.declare("cycles", "", EventSource::hardware);
    trace.declare("timer:hrtimer_expire_entry", "common_flags function:symbol");
    trace.declare("printk:console", "msg:string");
  }

  void idle(uint32_t cpu, Duration from, Duration to) {
    for (Duration at = from; at < to; at += 10ms)
      trace.at(at).cpu(cpu).task(0, "swapper").stack({"halt", "do_idle"}).add("cpu-clock");
  }
  void in_user_space(uint32_t cpu, Duration from, Duration to) {
    for (Duration at = from; at < to; at += 10ms) trace.at(at).cpu(cpu).task(7, "job").add("cpu-clock");
  }
  void in_kernel(uint32_t cpu, Duration from, Duration to, const std::string& function, bool wanted = false) {
    for (Duration at = from; at < to; at += 10ms) {
      trace.at(at).cpu(cpu).task(7, "job");
      if (wanted) timer("perf_swevent_hrtimer", 4);
      trace.stack({function, "calls_" + function}).add("cpu-clock");
    }
  }
  void timer(const std::string& function, int flags) {
    trace.add("timer:hrtimer_expire_entry",
              {{"common_flags", flags}, {"function", trace.address_of(function)}});
  }
  // CPU 1 is silent from 1 s until `end`, where it is in `spin`.
  void silence_until(Duration end) {
    idle(0, 0s, end + 1s);
    idle(1, 0s, 1s);
    in_kernel(1, end, end + 10ms, "spin");
    idle(1, end + 10ms, end + 1s);
  }
  Json report(Duration end, Arguments arguments = {}) {
    arguments.insert(arguments.begin(), {"lockup", trace.finish(end)});
    return kreel_json(arguments);
  }
  Json only_lockup(Duration end) {
    const Json rows = report(end).at("lockups");
    EXPECT_EQ(rows.size(), 1U) << rows;
    return rows.at(0);
  }

  TraceBuilder trace;
};

TEST_F(Lockups, ASpinStartsWhereItsCodeDidAndNotWhereTheKernelWasEntered) {
  in_user_space(1, 0s, 1s);
  in_kernel(1, 1s, 3s, "healthy_work");
  in_kernel(1, 3s, 4s, "spin");
  in_kernel(1, 4s, 5s, "spin", true);
  in_user_space(1, 5s, 6s);
  const Json row = only_lockup(6s);
  EXPECT_EQ(row.at("kind"), "soft");
  EXPECT_EQ(row.at("start_ns"), ns(3s));
  EXPECT_EQ(row.at("duration_ns"), ns(1990ms));
  EXPECT_EQ(row.at("waited_ns"), ns(990ms));
  EXPECT_EQ(row.at("stack"), Json({"spin", "calls_spin"}));
}

// CPU 1 spins, and a task gets CPU 0 after a wait of two seconds. Meanwhile CPU 0 is idle, or runs task 9.
class WaitBesideASpin : public Lockups {
 protected:
  Json findings(int meanwhile) {
    trace.declare("sched:sched_switch", "prev_pid:s32 prev_state next_pid:s32");
    const auto run = [&](int tid, Duration from, Duration to, int next) {
      trace.cpu(0).task(tid, tid == 0 ? "swapper" : "worker");
      for (Duration at = from; at < to; at += 10ms) trace.at(at).add("cpu-clock");
      trace.at(to).add("sched:sched_switch", {{"prev_pid", tid}, {"next_pid", next}});
    };
    run(8, 0s, 2s, meanwhile);
    run(meanwhile, 2s, 4s, 8);
    run(8, 4s, 6s, meanwhile);
    in_user_space(1, 0s, 1s);
    in_kernel(1, 1s, 5s, "spin", true);
    in_user_space(1, 5s, 6s);
    return kreel_json({"diagnose", trace.finish(6s)}).at("findings");
  }
};

TEST_F(WaitBesideASpin, IsItsEffectIfItEndsOnACpuThatWasIdle) {
  const Json all = findings(0);
  ASSERT_EQ(all.size(), 1U) << all;
  EXPECT_THAT(all.at(0).at("effects").dump(), HasSubstr("cpu-wait"));
}

TEST_F(WaitBesideASpin, StandsAloneIfItsOwnCpuWasBusy) {
  const Json all = findings(9);
  ASSERT_EQ(all.size(), 2U) << all;
  EXPECT_EQ(all.at(1).at("kind"), "cpu-wait");
}

TEST_F(Lockups, OneFunctionDoesNotVouchForAnotherBehindTheSameIndirectCall) {
  const auto sample = [&](Duration at, const std::string& function) {
    trace.at(at).cpu(1).task(7, "job").stack({function, "vfs_ioctl"}).add("cpu-clock");
  };
  idle(0, 0s, 3s);
  for (Duration at = 0s; at < 1s; at += 10ms) sample(at, "healthy_ioctl");
  sample(1450ms, "guilty_ioctl");
  idle(1, 1460ms, 3s);
  const Json row = only_lockup(3s);
  EXPECT_EQ(row.at("kind"), "irq-off");
  EXPECT_EQ(row.at("function"), "guilty_ioctl");
}

TEST_F(Lockups, TheKernelsWordOfATaskInIoWaitCounts) {
  trace.at(200s).add("printk:console",
                     {{"msg", "INFO: task jbd2/sda1-8:312 blocked in I/O wait for more than 122 seconds."}});
  const Json row = only_lockup(201s);
  EXPECT_EQ(row.at("comm"), "jbd2/sda1-8");
  EXPECT_EQ(row.at("tid"), 312);
  EXPECT_EQ(row.at("duration_ns"), ns(122s));
}

TEST_F(Lockups, AKernelWithoutTheDetectorIsNotTakenToHaveIt) {
  trace.info.settings.set("kernel.perf_event_max_stack", "127");
  idle(0, 0s, 1s);
  EXPECT_THAT(report(1s).at("warnings").dump(), HasSubstr("watchdog was off or absent"));
}

TEST_F(Lockups, ASelectionThatMatchesNothingIsNoCleanBillOfHealth) {
  idle(0, 0s, 1s);
  in_user_space(1, 0s, 1s);
  const std::string path = trace.gap(1s, 2s, 0, GapReason::paused).finish(2s);
  for (const std::string command : {"lockup", "irq-off", "diagnose"}) {
    for (const Arguments& selection :
         {Arguments{"--cpu", "5"}, {"--comm", "Job"}, {"--pid", "8"}, {"--from", "1.5s"}}) {
      const Outcome outcome = kreel({command, path, selection[0], selection[1]});
      EXPECT_THAT(outcome.out, HasSubstr("othing could be checked")) << command << " " << selection[0];
      EXPECT_THAT(outcome.out + outcome.err, HasSubstr(selection[0]));
    }
    EXPECT_THAT(kreel({command, path, "--comm", "job"}).out,
                testing::ContainsRegex("No lockups found|nothing found"));
  }
}

TEST_F(Lockups, NeitherIsAnEmptyListingOrProfile) {
  in_user_space(1, 0s, 1s);
  const std::string path = trace.finish(1s);
  for (const std::string command : {"trace", "profile", "flame --folded", "export --format csv -o -"})
    EXPECT_THAT(shell("kreel " + command + " --pid 8 " + path).err, HasSubstr("matches --pid")) << command;
}

TEST(Diagnose, ACheckWithoutEventsIsNotAmongThoseChecked) {
  TraceBuilder trace;
  for (const std::string stage : {"issue", "complete"})
    trace.declare("block:block_rq_" + stage, "dev:u32 sector nr_sector:u32");
  const Json report = kreel_json({"diagnose", trace.finish(1s)});
  EXPECT_THAT(report.at("checked"), IsEmpty());
  EXPECT_THAT(row_with(report.at("not_checked"), {{"name", "latency block"}}).at("reason"),
              HasSubstr("none of its events happened"));
}

TEST_F(Lockups, ABusyCpuThatYieldsWhenAskedIsHealthy) {
  for (Duration at = 0s; at < 30s; at += 1s) {
    in_kernel(1, at, at + 20ms, "copy", true);
    in_kernel(1, at + 20ms, at + 1s, "copy");
  }
  EXPECT_THAT(report(30s).at("lockups"), IsEmpty());
}

TEST_F(Lockups, TheWatchdogsOwnThreadCanBeTheOneThatSpins) {
  for (Duration at = 0s; at < 3s; at += 10ms)
    trace.at(at)
        .cpu(1)
        .task(20, "migration/1")
        .stack({"multi_cpu_stop", "cpu_stopper_thread"})
        .add("cpu-clock");
  const Json row = only_lockup(3s);
  EXPECT_EQ(row.at("function"), "multi_cpu_stop");
  EXPECT_TRUE(row.at("began_earlier"));
}

TEST_F(Lockups, ATraceThatJustStopsShowsItsSpinAsOngoing) {
  idle(0, 0s, 5s);
  idle(1, 0s, 1s);
  in_kernel(1, 1s, 5s, "spin", true);
  trace.writer().advance(TraceBuilder::kStart + 5s);
  trace.writer().flush();
  const Json rows = kreel_json({"lockup", trace.path()}).at("lockups");
  ASSERT_EQ(rows.size(), 1U);
  EXPECT_EQ(rows[0].at("cpu"), 1);
  EXPECT_EQ(rows[0].at("function"), "spin");
  EXPECT_TRUE(rows[0].at("ongoing"));
}

TEST_F(Lockups, NoSpinReachesAcrossALoss) {
  in_kernel(1, 0s, 700ms, "spin", true);
  trace.gap(700ms, 3s, 230, GapReason::lost, Cpu{1});
  in_kernel(1, 3s, 3700ms, "spin", true);
  EXPECT_THAT(report(3700ms).at("lockups"), IsEmpty());
}

TEST_F(Lockups, ASilenceIsCertainOnBareMetal) {
  trace.info.settings.set("virtual_machine", "0");
  silence_until(1300ms);
  const Json row = only_lockup(2300ms);
  EXPECT_EQ(row.at("kind"), "irq-off");
  EXPECT_EQ(row.at("duration_ns"), ns(300ms));
  EXPECT_TRUE(row.at("certain"));
}

TEST_F(Lockups, NmisMakeASilenceCertainAndGiveItsStack) {
  silence_until(12s);
  for (Duration at = 1100ms; at < 12s; at += 100ms)
    trace.at(at).cpu(1).task(7, "job").stack({"_raw_spin_lock", "take_lock"}).add("cycles");
  const Json row = only_lockup(13s);
  EXPECT_EQ(row.at("kind"), "hard");
  EXPECT_EQ(row.at("function"), "take_lock");
  EXPECT_TRUE(row.at("certain"));
}

TEST_F(Lockups, ACpuThatStaysSilentIsOngoingAndGetsNoBorrowedStack) {
  idle(0, 0s, 15s);
  in_kernel(1, 0s, 1s, "innocent");
  const Json row = only_lockup(15s);
  EXPECT_EQ(row.at("kind"), "hard");
  EXPECT_TRUE(row.at("ongoing"));
  EXPECT_FALSE(row.at("certain"));
  EXPECT_THAT(row.at("stack"), IsEmpty());
}

TEST_F(Lockups, SilencesThatEndWithInterruptsOnArePauses) {
  for (const auto& [from, to] : {std::pair(0s, 1s), std::pair(2s, 3s)}) idle(0, from, to);
  in_user_space(1, 0s, 200ms);
  in_user_space(1, 600ms, 700ms);
  in_kernel(1, 700ms, 2200ms, "copy");
  in_kernel(1, 2600ms, 3s, "copy");
  const Json all = report(3s);
  EXPECT_THAT(all.at("lockups"), IsEmpty());
  EXPECT_EQ(all.at("pauses").size(), 3U);
}

TEST_F(Lockups, APauseOfTheWholeMachineIsNoLockup) {
  for (const uint32_t cpu : {0U, 1U}) idle(cpu, 0s, 1s);
  idle(0, 20s, 21s);
  in_kernel(1, 20s, 21s, "anything");
  EXPECT_THAT(report(21s).at("lockups"), IsEmpty());
}

TEST_F(Lockups, SamplesThatFollowOneProcessOrSkipIdleProveNothing) {
  trace.info.types[0].selector = "cpu-clock:I//freq=100/";
  silence_until(2s);
  const Outcome outcome = kreel({"irq-off", trace.finish(3s)});
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.err, HasSubstr("kreel-record --preset irq-off -a"));

  TraceBuilder followed;
  followed.info.scope.pids = {Pid{7}};
  followed.declare("cpu-clock", "", EventSource::software).attributes.set("freq", "100");
  EXPECT_THAT(kreel({"lockup", followed.finish(3s)}).err, HasSubstr("kreel-record --preset lockup -a"));
}

TEST_F(Lockups, WarnsOfAThresholdBelowTheSamplingPeriod) {
  idle(0, 0s, 1s);
  const std::vector<std::string> warnings = report(1s, {"--than", "5ms"}).at("warnings");
  EXPECT_THAT(warnings, Contains(HasSubstr("below the sampling period of 10.0 ms")));
}

TEST_F(Lockups, WhatOnlyTheKernelSawIsListedOnceAndInDoubt) {
  for (const Duration at : {25s, 50s}) {
    const std::string seconds = std::to_string(at / 1s - 2);
    trace.at(at).add("printk:console",
                     {{"msg", "watchdog: BUG: soft lockup - CPU#1 stuck for " + seconds + "s! [a:b:77]"}});
  }
  trace.add("printk:console", {{"msg", "watchdog: BUG: soft lockup - CPU#99999999999 stuck for s! ["}});
  const Json row = only_lockup(51s);
  EXPECT_EQ(row.at("comm"), "a:b");
  EXPECT_EQ(row.at("tid"), 77);
  EXPECT_EQ(row.at("duration_ns"), ns(48s));
  EXPECT_FALSE(row.at("certain"));
}

TEST_F(Lockups, TheSelectionChoosesAmongWholeLockups) {
  silence_until(1300ms);
  const std::string path = trace.finish(2300ms);
  EXPECT_EQ(kreel_json({"lockup", "--from", "1.2s", path}).at("lockups").at(0).at("duration_ns"), ns(300ms));
  for (const Arguments& choice :
       {Arguments{"--from", "1.4s"}, {"--cpu", "0"}, {"--comm", "other"}, {"--kind", "soft,hard"}})
    EXPECT_THAT(kreel_json({"lockup", choice[0], choice[1], path}).at("lockups"), IsEmpty()) << choice[0];
  EXPECT_EQ(kreel({"lockup", "--kind", "sofft", path}).status, 2);
}

TEST(WatchdogEvents, TheTimerAndTheThreadShowASoftLockupWithoutSamples) {
  TraceBuilder trace;
  trace.declare("timer:hrtimer_expire_entry", "function:symbol");
  trace.declare("sched:sched_switch", "next_pid:s32 next_comm:string").filter = "next_comm ~ \"migration/*\"";
  trace.cpu(1).task(7, "job");
  for (Duration at = 0s; at <= 40s; at += 4s) {
    trace.at(at).stack({"hrtimer_interrupt", "asm_sysvec_apic_timer_interrupt", "spin"});
    trace.add("timer:hrtimer_expire_entry", {{"function", trace.address_of("watchdog_timer_fn")}});
    if (at < 8s || at >= 32s) trace.at(at + 1ms).add("sched:sched_switch", {{"next_comm", "migration/1"}});
  }
  // The timer then stops, as it does when the watchdog is turned off.
  const Json rows = kreel_json({"lockup", trace.finish(100s)}).at("lockups");
  ASSERT_EQ(rows.size(), 1U) << rows;
  EXPECT_EQ(rows[0].at("start_ns"), ns(8s));
  EXPECT_EQ(rows[0].at("duration_ns"), ns(24001ms));
  EXPECT_EQ(rows[0].at("stack"), Json({"spin"}));
  EXPECT_TRUE(rows[0].at("certain"));
}

}  // namespace
}  // namespace kreel::test
