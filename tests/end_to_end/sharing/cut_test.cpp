#include <gmock/gmock.h>

#include "support/json.h"
#include "support/trace_builder.h"

namespace kreel::test {
namespace {

using namespace std::chrono_literals;
using testing::HasSubstr;
using testing::IsEmpty;

class Cut : public testing::Test {
 protected:
  Cut() {
    // 2026-03-01 14:05:00 in Paris.
    trace.info.wall_clock = {TraceBuilder::kStart, 1'772'370'300'000'000'000, 3600, "CET"};
    trace.declare("test:tick", "value");
    trace.declare("test:tock", "value");
    trace.declare("kmem:kmalloc", "ptr bytes_alloc");
    trace.declare("kmem:kfree", "ptr");
  }

  // 100 events a second for 10 s, of two types, from two tasks on two CPUs.
  const std::string& ticks() {
    for (int i = 0; i < 1000; ++i) {
      trace.at(i * 10ms)
          .cpu(i % 2)
          .task(i % 4 == 0 ? 10 : 20, i % 4 == 0 ? "ten" : "twenty")
          .stack({"f" + std::to_string(i)});
      trace.add(i % 10 == 0 ? "test:tock" : "test:tick", {{"value", i * 0x9e3779b97f4a7c15}});
    }
    return trace.finish(10s);
  }

  Json cut(const std::string& source, Arguments options) {
    options.insert(options.begin(), {"cut", "-o", path, source});
    const Outcome outcome = kreel(options);
    EXPECT_EQ(outcome.status, 0) << outcome.err;
    EXPECT_EQ(kreel({"verify", path}).status, 0);
    return kreel_json({"info", path});
  }

  TraceBuilder trace;
  TempDir folder;
  const std::string path = folder / "cut";
};

TEST_F(Cut, KnowsWhatRunsOnACpuThatDoesNotSwitch) {
  trace.declare("sched:sched_switch", "prev_pid:s32 prev_state next_pid:s32 next_comm:string");
  trace.at(1s)
      .cpu(1)
      .task(0, "swapper")
      .add("sched:sched_switch", {{"next_pid", 7}, {"next_comm", "spinner"}});
  trace.at(9s).task(7, "spinner").add("sched:sched_switch", {{"prev_pid", 7}, {"prev_state", 1}});
  cut(trace.finish(10s), {"--from", "3s", "--to", "+2s"});
  EXPECT_EQ(
      kreel({"sql", "--csv", path, "select comm, cpu, duration_ns from slices where state = 'running'"}).out,
      "comm,cpu,duration_ns\nspinner,1,2000000000\n");
}

TEST_F(Cut, KeepsExactlyTheRangeWithItsStacksAndItsDate) {
  const std::string source = ticks();
  const Json info = cut(source, {"--from", "2s", "--to", "5s"});
  EXPECT_EQ(info.at("events"), 300);
  EXPECT_EQ(info.at("duration_ns"), 3'000'000'000);
  EXPECT_EQ(info.at("start_time"), "2026-03-01 14:05:02.000 +01:00 (CET)");
  EXPECT_EQ(info.at("history"), Json({"cut"}));
  EXPECT_THAT(info.at("warnings"), IsEmpty());
  const Json first = kreel_json_lines({"trace", path}).front();
  EXPECT_EQ(first.at("time_ns"), 0);
  EXPECT_EQ(first.at("stack"), Json({"f200"}));
}

TEST_F(Cut, TakesTimesOfDayInTheRecordedZoneOrAnother) {
  const std::string source = ticks();
  EXPECT_EQ(cut(source, {"--from", "14:05:02", "--to", "14:05:03.5"}).at("events"), 150);
  EXPECT_EQ(cut(source, {"--from", "2026-03-01T13:05:09Z"}).at("events"), 100);
  EXPECT_EQ(cut(source, {"--to", "2026-03-01 08:05:01 -05:00"}).at("events"), 100);
}

TEST_F(Cut, RefusesToKeepNothing) {
  const std::string source = ticks();
  EXPECT_THAT(kreel({"cut", "-o", path, "--from", "11s", source}).err, HasSubstr("select nothing"));
  EXPECT_THAT(kreel({"cut", "-o", path, "--cpu", "7", source}).err, HasSubstr("has only CPU 0-1"));
  EXPECT_THAT(kreel({"cut", "-o", path, "--pid", "7", source}).err, HasSubstr("no event of the tasks"));
  EXPECT_THAT(kreel({"cut", "-o", path, "-e", "test:tik", source}).err, HasSubstr("test:tick"));
  EXPECT_FALSE(try_read_file(path));
}

TEST_F(Cut, DescribesItselfAsANarrowerRecording) {
  trace.info.types[0].whole_machine = true;
  const Json info = cut(ticks(), {"--cpu", "0", "--pid", "20", "-e", "test:tick/value > 0/"});
  EXPECT_EQ(info.at("events"), 200);
  EXPECT_EQ(info.at("scope"), "process 20 on CPU 0");
  EXPECT_EQ(info.at("types").at(0).at("filter"), "value > 0");
  EXPECT_EQ(info.at("types").at(0).at("whole_machine"), false);
  EXPECT_THAT(info.at("warnings").dump(), HasSubstr("cut out"));
}

TEST_F(Cut, FollowsTheChildrenOfAProcess) {
  trace.at(1ms).task(10, "parent").add("test:tick");
  trace.at(2ms)
      .task(11, "child")
      .add("kreel:task_start", {{"parent_pid", 10}, {"parent_tid", 10}})
      .add("test:tick");
  trace.at(3ms).task(12, "other").add("test:tick");
  EXPECT_EQ(cut(trace.finish(1s), {"--pid", "10"}).at("events"), 2);
}

TEST_F(Cut, ClipsAGapAndKeepsItsCount) {
  trace.gap(1s, 3s, 77);
  const Json info = cut(ticks(), {"--from", "2s", "--to", "2500ms"});
  EXPECT_EQ(info.at("lost"), 77);
  EXPECT_EQ(info.at("duration_ns"), 500'000'000);
}

TEST_F(Cut, FitsASizeAroundATime) {
  const std::string source = ticks();
  constexpr int kLimit = 6 << 10;
  ASSERT_GT(read_file(source).size(), 2 * kLimit);
  const Json around = cut(source, {"--fit", "6K", "--around", "4s"});
  EXPECT_LE(around.at("size_bytes"), kLimit);
  EXPECT_GE(around.at("size_bytes"), kLimit * 0.95);
  EXPECT_NEAR(around.at("dropped_ns").get<double>() + around.at("duration_ns").get<double>() / 2, 4e9, 2);

  EXPECT_EQ(cut(source, {"--fit", "6K"}).at("end_time"), "2026-03-01 14:05:10.000 +01:00 (CET)");
  EXPECT_EQ(cut(source, {"--fit", "6K", "--from", "1s"}).at("dropped_ns"), 1'000'000'000);
  EXPECT_EQ(cut(source, {"--fit", "1M"}).at("events"), 1000);
  EXPECT_THAT(kreel({"cut", "-o", path, "--fit", "100", source}).err, HasSubstr("not even a moment"));
}

TEST_F(Cut, TellsALeakFromAnObjectThatIsFreedLater) {
  for (int i = 1; i <= 10; ++i) {
    trace.at(i * 1ms).stack({"leaky"}).add("kmem:kmalloc", {{"ptr", 0x1000 * i}, {"bytes_alloc", 64}});
    trace.stack({"patient"}).add("kmem:kmalloc", {{"ptr", 0x100000 * i}, {"bytes_alloc", 64}});
  }
  for (int i = 1; i <= 10; ++i) trace.at(8s).add("kmem:kfree", {{"ptr", 0x100000 * i}});
  EXPECT_EQ(cut(trace.finish(10s), {"--to", "5s"}).at("events"), 20);
  const Json leaks = kreel_json({"kmemleak", path}).at("leaks");
  ASSERT_EQ(leaks.size(), 1U);
  EXPECT_EQ(leaks[0].at("stack"), Json({"leaky"}));
  EXPECT_EQ(leaks[0].at("objects"), 10);
}

TEST_F(Cut, CarriesATaskThatTwoLooksProveBlocked) {
  trace.declare("cpu-clock", "", EventSource::software).attributes.set("freq", "49");
  for (const auto time : {1s, 11s}) {
    trace.at(time)
        .task(30, "stuck")
        .stack({"wait_for_disk"})
        .add("kreel:task_state", {{"state", 'D'}, {"switches", 5}});
    trace.task(31, "moving").add("kreel:task_state", {{"state", 'D'}, {"switches", time.count()}});
  }
  cut(trace.finish(12s), {"--from", "3s", "--to", "8s"});
  const Json lockups = kreel_json({"lockup", path}).at("lockups");
  ASSERT_EQ(lockups.size(), 1U);
  EXPECT_EQ(lockups[0].at("tid"), 30);
  EXPECT_EQ(lockups[0].at("stack"), Json({"wait_for_disk"}));
  EXPECT_NEAR(lockups[0].at("duration_ns").get<double>(), 5e9, 2);
}

TEST_F(Cut, CarriesATaskThatBlockedBeforeIt) {
  trace.declare("sched:sched_switch", "prev_pid:s32 prev_state next_pid:s32");
  trace.at(1s)
      .task(30, "stuck")
      .stack({"wait_for_disk"})
      .add("sched:sched_switch", {{"prev_pid", 30}, {"prev_state", 2}});
  trace.at(1s).cpu(1).task(31, "brief").add("sched:sched_switch", {{"prev_pid", 31}, {"prev_state", 2}});
  trace.at(2s).task(0, "swapper/1").add("sched:sched_switch", {{"next_pid", 31}});
  cut(trace.finish(12s), {"--from", "3s", "--to", "8s"});
  const Json lockups = kreel_json({"lockup", path}).at("lockups");
  ASSERT_EQ(lockups.size(), 1U);
  EXPECT_EQ(lockups[0].at("stack"), Json({"wait_for_disk"}));
  EXPECT_EQ(lockups[0].at("duration_ns"), 5'000'000'000);
}

TEST_F(Cut, RestatesCountersThatHaveNotChanged) {
  trace.info.settings.set("counters.interval_ns", "1000000000");
  const auto note = [&](const char* name, int value) {
    trace.add("kreel:counter", {{"group", "memory"}, {"name", name}, {"value", value}});
  };
  note("total_bytes", 4096);
  for (int second = 0; second < 10; ++second) {
    trace.at(second * 1s);
    note("free_bytes", 100 + second);
    note("#", second);
  }
  const std::string source = trace.finish(10s);
  cut(source, {"--from", "4500ms"});
  const std::string counters = kreel_json({"counters", path}).dump();
  EXPECT_THAT(counters, HasSubstr("total_bytes"));
  EXPECT_THAT(counters, HasSubstr("4096"));
}

}  // namespace
}  // namespace kreel::test
