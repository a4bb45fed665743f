#include <gmock/gmock.h>

#include "analysed.h"
#include "analyzer/analyses/common/analysis.h"
#include "analyzer/models/kernel/syscall_names.h"
#include "support/trace_builder.h"

namespace kreel::test {

using namespace analyzer;

namespace {

using namespace std::chrono_literals;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

class Chain : public testing::Test {
 protected:
  Chain() {
    for (const char* name : {"t:a", "t:b", "t:c", "t:noise"}) trace.declare(name, "id pid:s32");
    trace.declare("t:other_b", "handle");
  }
  void add(Duration time, const std::string& name, int id) {
    trace.at(time).add(name, {{"id", id}, {"pid", id}});
  }
  Analysed run(const Arguments& options) { return analyse("multi-trace", options, trace.finish(1s)); }

  TraceBuilder trace;
};

TEST_F(Chain, MeasuresEachStepAndTheWholeThroughAlternatives) {
  add(1ms, "t:a", 1);
  add(2ms, "t:a", 2);
  add(4ms, "t:b", 1);
  trace.at(9ms).add("t:other_b", {{"handle", 2}});
  add(20ms, "t:c", 2);
  add(40ms, "t:c", 1);
  const Analysed result =
      run({"-e", "t:a", "-e", "t:b,t:other_b//key=handle/alias=other/", "-e", "t:c", "--key", "id"});
  EXPECT_EQ(result.row("t:a => t:b").at("sum_ns"), ns(3ms));
  EXPECT_EQ(result.row("t:a => other").at("sum_ns"), ns(7ms));
  EXPECT_EQ(result.row("other => t:c").at("sum_ns"), ns(11ms));
  EXPECT_EQ(result.row("t:a => t:c").at("sum_ns"), ns(18ms + 39ms));
  EXPECT_EQ(result["count"], 2);
}

TEST_F(Chain, CountsWhatFindsNoPartnerAndPairsNothingAcrossALoss) {
  add(1ms, "t:b", 1);
  add(2ms, "t:a", 1);
  add(3ms, "t:a", 1);
  add(4ms, "t:b", 1);
  add(5ms, "t:a", 2);
  trace.gap(6ms, 8ms);
  add(7ms, "t:a", 3);
  add(9ms, "t:b", 2);
  add(9ms, "t:b", 3);
  add(10ms, "t:a", 4);
  const Analysed result = run({"-e", "t:a", "-e", "t:b", "--key", "id"});
  EXPECT_EQ(result.row("t:a => t:b").at("sum_ns"), ns(1ms));
  EXPECT_EQ(result["unmatched_starts"], 4);
  EXPECT_EQ(result["unmatched_ends"], 3);
  EXPECT_EQ(result["cut_by_gaps"], 2);
  EXPECT_EQ(result["still_open"], 1);
}

TEST_F(Chain, WarnsWhenTheDefaultKeyPairsOneTaskWithAnother) {
  trace.at(1ms).task(7, "one").add("t:a");
  trace.at(2ms).task(8, "other").add("t:b");
  const std::string path = trace.finish(1s);
  EXPECT_THAT(texts_of(analyse("multi-trace", {"-e", "t:a", "-e", "t:b"}, path).report.warnings),
              ElementsAre(HasSubstr("--key tid")));
  EXPECT_THAT(
      texts_of(analyse("multi-trace", {"-e", "t:a", "-e", "t:b", "--key", "cpu"}, path).report.warnings),
      IsEmpty());
}

TEST_F(Chain, WarnsWhenPartnersMayBeInTasksThatWereNotRecorded) {
  trace.info.scope.pids = {Pid{7}};
  const std::string path = trace.finish(1s);
  const auto warnings = [&](const std::string& key) {
    return texts_of(analyse("multi-trace", {"-e", "t:a", "-e", "t:b", "--key", key}, path).report.warnings);
  };
  EXPECT_THAT(warnings("id"), ElementsAre(HasSubstr("record with -a")));
  EXPECT_THAT(warnings("tid+id"), IsEmpty());
}

TEST_F(Chain, PointsOutASelectionThatMatchesNothing) {
  add(1ms, "t:a", 1);
  add(2ms, "t:b", 1);
  EXPECT_THAT(texts_of(run({"-e", "t:a", "-e", "t:b", "--comm", "mistyped"}).report.warnings),
              ElementsAre(HasSubstr("no measurement matches --comm")));
}

TEST_F(Chain, DoesNotPairTheTwoUsersOfOneTid) {
  add(1ms, "t:a", 7);
  trace.at(2ms).task(7, "new", 7, 2ms).add("kreel:task_start");
  add(3ms, "t:b", 7);
  EXPECT_EQ(run({"-e", "t:a", "-e", "t:b", "--key", "pid"})["count"], 0);
}

TEST_F(Chain, MeasuresAPeriodOnEachCpuWhenOneEventIsBothStages) {
  for (int i = 0; i < 6; ++i) trace.cpu(i % 2).at(i * 5ms).add("t:a");
  const Json row = run({"-e", "t:a", "-e", "t:a"}).row("t:a => t:a");
  EXPECT_EQ(row.at("count"), 4);
  EXPECT_EQ(row.at("min_ns"), ns(10ms));
}

TEST_F(Chain, ShowsUntracedEventsInBetweenAndNoOthers) {
  add(1ms, "t:a", 1);
  add(2ms, "t:noise", 1);
  add(3ms, "t:c", 1);
  add(9ms, "t:b", 1);
  const Json outlier =
      run({"-e", "t:a", "-e", "t:b,t:c//untraced/", "--than", "5", "--detail"})["outliers"].at(0);
  EXPECT_EQ(outlier.at("duration_ns"), ns(8ms));
  ASSERT_EQ(outlier.at("events").size(), 3);
  EXPECT_EQ(outlier.at("events")[1].at("event"), "t:c");
}

TEST_F(Chain, SaysSoWhenTheBeginningOfAnOutlierWasForgotten) {
  add(1ms, "t:a", 1);
  for (int i = 0; i < 140'000; ++i) trace.at(2ms + i * 1us).add("t:noise");
  add(900ms, "t:b", 1);
  const Analysed result = run({"-e", "t:a", "-e", "t:b", "--than", "5", "--detail"});
  EXPECT_EQ(result["outliers"].at(0).at("events").size(), 40);
  EXPECT_EQ(result["outliers"].at(0).at("events").at(0).at("event"), "t:noise");
  EXPECT_EQ(result["outliers"].at(0).at("events_whole"), false);
}

TEST_F(Chain, SelectsAPairWhoseEndLiesOutsideTheSelection) {
  add(1ms, "t:a", 1);
  add(500ms, "t:b", 1);
  add(600ms, "t:a", 1);
  add(700ms, "t:b", 1);
  EXPECT_EQ(run({"-e", "t:a", "-e", "t:b", "--to", "2ms"}).row("t:a => t:b").at("sum_ns"), ns(499ms));
}

TEST_F(Chain, RefusesWhatCannotBePaired) {
  trace.finish(1s);
  for (const Arguments& options : std::vector<Arguments>{{"-e", "t:a"},
                                                         {"-e", "t:a", "-e", "t:other_b", "--key", "id"},
                                                         {"-e", "t:a//key=id+cpu/", "-e", "t:b"},
                                                         {"-e", "t:a", "-e", "t:b", "--detail"}}) {
    EXPECT_THROW(analyse("multi-trace", options, trace.path()), UsageError);
  }
}

TEST(SyscallNames, BelongToTheArchitecture) {
  EXPECT_EQ(syscall_name("x86_64", 257), "openat");
  EXPECT_EQ(syscall_name("i686", 295), "openat");
  EXPECT_EQ(syscall_name("aarch64", 56), "openat");
  EXPECT_EQ(syscall_name("armv7l", 322), "openat");
  EXPECT_EQ(syscall_name("aarch64", 435), "clone3");
  EXPECT_EQ(syscall_name("x86_64", 400), "syscall_400");
  EXPECT_EQ(syscall_name("mips64", 435), "syscall_435");
  EXPECT_EQ(errno_name("x86_64", 110), "ETIMEDOUT");
  EXPECT_EQ(errno_name("mips64", 110), "errno_110");
}

TEST(LatencySyscalls, NamesCallsAndErrorsByTheRecordedArchitecture) {
  TraceBuilder trace;
  trace.info.architecture = "aarch64";
  trace.declare("raw_syscalls:sys_enter", "id:s64");
  trace.declare("raw_syscalls:sys_exit", "id:s64 ret:s64");
  trace.at(1ms).add("raw_syscalls:sys_enter", {{"id", 56}});
  trace.at(3ms).add("raw_syscalls:sys_exit", {{"id", 56}, {"ret", -2}});
  trace.at(4ms).add("raw_syscalls:sys_enter", {{"id", 63}});
  trace.at(9ms).task(100, "reuser", 100, 8ms).add("raw_syscalls:sys_exit", {{"id", 63}});
  trace.at(10ms).add("raw_syscalls:sys_enter", {{"id", 98}});
  const Analysed result = analyse("latency syscalls", {"--than", "100ms"}, trace.finish(1s));
  EXPECT_EQ(result["rows"].size(), 1);
  EXPECT_EQ(result.row("openat").at("error_counts"), Json({{"ENOENT", 1}}));
  EXPECT_EQ(result["outliers"].at(0).at("name"), "futex");
  EXPECT_EQ(result["outliers"].at(0).at("ongoing"), true);
}

class Disk : public testing::Test {
 protected:
  Disk() {
    for (const std::string name : {"rq_insert", "rq_issue", "rq_requeue", "rq_complete", "bio_frontmerge"})
      trace.declare("block:block_" + name, "dev:u32 sector nr_sector:u32 rwbs:string error:s32");
  }
  void add(Duration time, const std::string& name, uint64_t sector, const char* flags = "R", int sectors = 8,
           int error = 0) {
    trace.at(time).add(
        "block:block_" + name,
        {{"dev", 8 << 20}, {"sector", sector}, {"nr_sector", sectors}, {"rwbs", flags}, {"error", error}});
  }
  Analysed run() { return analyse("latency block", {}, trace.finish(10s)); }

  TraceBuilder trace;
};

TEST_F(Disk, ARequestIsOngoingOnlyIfSomethingSupportsThat) {
  trace.task(7, "overtaken");
  add(1ms, "rq_issue", 8);
  add(2ms, "rq_issue", 16);
  add(3ms, "rq_complete", 16);
  trace.task(8, "gone");
  add(4ms, "rq_issue", 24);
  trace.at(5ms).add("kreel:task_exit").task(9, "waiting");
  add(6ms, "rq_issue", 32);
  const Analysed result = analyse("latency block", {"--than", "1s"}, trace.finish(10s));
  EXPECT_THAT(texts_of(result.report.warnings),
              testing::ElementsAre(testing::HasSubstr("not listed: 2 requests")));
  const Json outliers = result["outliers"];
  ASSERT_EQ(outliers.size(), 1U) << outliers;
  EXPECT_EQ(outliers[0].at("comm"), "waiting");
}

TEST_F(Disk, AnOvertakenRequestIsOngoingWhileItsTaskStaysBlocked) {
  trace.task(7, "stuck");
  add(1ms, "rq_issue", 8);
  trace.task(8, "other");
  add(2ms, "rq_issue", 16);
  add(3ms, "rq_complete", 16);
  for (const Duration at : {1s, 9s})
    trace.at(at).task(7, "stuck").add("kreel:task_state", {{"state", 'D'}, {"switches", 5}});
  EXPECT_EQ(analyse("latency block", {"--than", "1s"}, trace.finish(10s))["outliers"].at(0).at("comm"),
            "stuck");
}

TEST_F(Disk, FollowsARequestThroughAMergeAndARequeue) {
  add(1ms, "rq_insert", 16);
  add(2ms, "bio_frontmerge", 8);
  add(4ms, "rq_issue", 8, "R", 16);
  add(5ms, "rq_requeue", 8, "R", 16);
  add(10ms, "rq_issue", 8, "R", 16);
  add(12ms, "rq_complete", 8, "R", 16, -5);
  add(20ms, "rq_issue", 0, "FF", 0);
  add(27ms, "rq_complete", UINT64_MAX, "FF", 0);
  add(27ms, "rq_complete", 0, "WS", 0);
  const Analysed result = run();
  EXPECT_EQ(result.row("8:0 read, queue").at("sum_ns"), ns(3ms));
  EXPECT_EQ(result.row("8:0 read, device").at("sum_ns"), ns(2ms));
  EXPECT_EQ(result.row("8:0 read, device").at("error_counts"), Json({{"EIO", 1}}));
  EXPECT_EQ(result.row("8:0 flush, device").at("sum_ns"), ns(7ms));
  EXPECT_EQ(result["unmatched_starts"], 0);
  EXPECT_EQ(result["unmatched_ends"], 0);
}

TEST_F(Disk, IsNotCalledSlowForWorkingThroughALongQueue) {
  for (int i = 0; i < 64; ++i) add(1ms, "rq_issue", i * 8);
  for (int i = 0; i < 64; ++i) add(6ms + i * 5ms, "rq_complete", i * 8);
  const Analysed result = run();
  EXPECT_GT(result.row("8:0 read, device").at("p50_ns"), ns(100ms));
  EXPECT_TRUE(result.report.findings.empty());
}

// The traces of the test guest.
class Findings : public testing::TestWithParam<const char*> {
 protected:
  std::vector<Finding> of(const std::string& trace, std::initializer_list<const char*> analyses) {
    std::vector<Finding> all;
    for (const char* name : analyses) {
      const Analysed result =
          analyse(name, {}, source_path("testdata/" + std::string(GetParam()) + "/" + trace));
      all.insert(all.end(), result.report.findings.begin(), result.report.findings.end());
    }
    return all;
  }
};

TEST_P(Findings, NameEachPlantedFaultAndNothingElse) {
  const auto is_about = [](const char* words) {
    return testing::ElementsAre(testing::Field(&Finding::summary, testing::ContainsRegex(words)));
  };
  EXPECT_THAT(of("task-state/trace.kreel", {"task-state", "latency runqueue"}),
              is_about("napper.* plant_sleep_d"));
  EXPECT_THAT(of("latency-block/trace.kreel", {"latency block"}), is_about("Disk nullb0"));
  EXPECT_THAT(of("latency-irq/trace.kreel", {"latency irq"}), is_about("TASKLET|plant_slow_tasklet"));
}

TEST_P(Findings, AreNoneOnAHealthyMachine) {
  EXPECT_TRUE(
      of("latency-healthy/trace.kreel", {"task-state", "latency runqueue", "latency irq", "latency block"})
          .empty());
  EXPECT_TRUE(of("latency-block/healthy.kreel", {"latency block"}).empty());
}

TEST(SlowInterrupt, IsCertainOnlyOnBareMetal) {
  const auto summary = [](std::string_view is_virtual) {
    TraceBuilder trace;
    trace.info.settings.set("virtual_machine", is_virtual);
    trace.declare("irq:softirq_entry", "vec");
    trace.declare("irq:softirq_exit", "vec");
    trace.at(1ms).add("irq:softirq_entry").at(301ms).add("irq:softirq_exit");
    return analyse("latency irq", {}, trace.finish(1s)).report.findings.at(0).summary;
  };
  EXPECT_THAT(summary("0"), testing::EndsWith("ran for 300 ms on CPU 0"));
  EXPECT_THAT(summary("1"), testing::EndsWith("on CPU 0, unless the hypervisor had paused that virtual CPU"));
}

INSTANTIATE_TEST_SUITE_P(Kernels, Findings, testing::Values("6.1", "6.12"));

}  // namespace
}  // namespace kreel::test
