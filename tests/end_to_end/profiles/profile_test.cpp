#include <gmock/gmock.h>
#include <unistd.h>

#include "support/json.h"
#include "support/trace_builder.h"

namespace kreel::test {
namespace {

using namespace std::chrono_literals;
using testing::HasSubstr;

class Profiles : public testing::Test {
 protected:
  Profiles() {
    trace.declare("cpu-clock", "", EventSource::software).attributes.set("freq", "100");
    trace.declare("sched:sched_switch", "prev_pid:s32 prev_state next_pid:s32");
    trace.declare("sched:sched_waking", "pid:s32");
    trace.declare("kmem:kmalloc", "ptr bytes_alloc:s64 name:string");
    trace.declare("kmem:kfree", "ptr");
    for (EventType& type : trace.info.types) type.attributes.set("stack");
  }

  // `count` samples, 10 ms apart.
  void sample(Duration from, int count, const std::vector<std::string>& stack) {
    for (int i = 0; i < count; ++i) trace.at(from + i * 10ms).stack(stack).add("cpu-clock");
  }

  std::string folded(Arguments options = {}) {
    options.insert(options.begin(), {"flame", "--folded", trace.path()});
    const Outcome outcome = kreel(options);
    EXPECT_EQ(outcome.status, 0) << outcome.err;
    return outcome.out;
  }

  TraceBuilder trace;
};

TEST_F(Profiles, FoldSamplesByTaskAndLeaveIdleCpusOut) {
  trace.task(10, "server");
  sample(0s, 3, {"copy", "read"});
  sample(1s, 2, {"read"});
  trace.cpu(1).task(0, "swapper/1");
  sample(0s, 7, {"halt", "do_idle"});
  sample(1s, 1, {"net_rx", "__do_softirq"});
  trace.finish(2s);

  EXPECT_EQ(folded(), "server;read 2\nserver;read;copy 3\nswapper/1;__do_softirq;net_rx 1\n");
  EXPECT_EQ(folded({"--by", "cpu", "--idle", "--to", "1s"}), "CPU 0;read;copy 3\nCPU 1;do_idle;halt 7\n");
  EXPECT_EQ(folded({"--by", "none", "--reverse", "--pid", "10"}), "copy;read 3\nread 2\n");
  EXPECT_EQ(kreel_json({"profile", trace.path()}).at("idle_samples"), 7);
}

TEST_F(Profiles, CountARecursiveFunctionOnceInItsTotal) {
  sample(0s, 3, {"walk", "walk", "walk", "main"});
  sample(1s, 1, {"main"});
  const Json rows = kreel_json({"profile", trace.finish(2s)}).at("rows");
  ASSERT_EQ(rows.size(), 2U);
  EXPECT_EQ(rows[0].at("name"), "walk");
  EXPECT_EQ(rows[0].at("self"), 3);
  EXPECT_EQ(rows[0].at("total_percent"), 75);
  EXPECT_EQ(rows[1].at("self"), 1);
  EXPECT_EQ(rows[1].at("total"), 4);
}

TEST_F(Profiles, KeepOnlyTheSecondsInWhichACpuWasBusy) {
  trace.task(10, "calm");
  sample(0s, 20, {"light"});
  sample(1s, 5, {"light"});
  trace.task(11, "hog");
  sample(1050ms, 85, {"heavy"});
  trace.cpu(1);
  sample(1s, 30, {"elsewhere"});
  sample(2s, 50, {"until_the_end"});
  trace.finish(2500ms);

  EXPECT_EQ(folded({"--min-busy", "80"}), "calm;light 5\nhog;heavy 85\nhog;until_the_end 50\n");
  EXPECT_EQ(folded({"--min-busy", "80%", "--pid", "10"}), "calm;light 5\n")
      << "everybody's samples make a CPU busy";
  const Json seconds = kreel_json({"profile", "--min-busy", "80", trace.path()}).at("busy_seconds");
  EXPECT_EQ(seconds.at(0), Json({{"start_ns", 1'000'000'000}, {"cpu", 0}, {"busy_percent", 90}}));
}

TEST_F(Profiles, ExcludeAModeWithItsSamples) {
  const Task task{Pid{10}, Tid{10}, {}, Comm("app")};
  const std::array<uint64_t, 1> kernel{trace.address_of("write")}, user{0x1000};
  for (const CallChain& chain : {CallChain{kernel, user}, CallChain{{}, user}})
    trace.writer().add({TraceBuilder::kStart, Cpu{0}, TypeId{0}, &task, trace.writer().intern(chain)});
  trace.finish(1s);
  EXPECT_EQ(folded(), "app;0x1000 1\napp;0x1000;write 1\n");
  EXPECT_EQ(folded({"--exclude-user"}), "app;write 1\n");
  EXPECT_EQ(folded({"--exclude-kernel"}), "app;0x1000 1\n");
}

TEST_F(Profiles, ReportEachIntervalApart) {
  sample(0s, 3, {"first"});
  sample(1s, 2, {"second"});
  const auto reports = kreel_json_lines({"profile", "-i", "1s", trace.finish(2s)});
  ASSERT_EQ(reports.size(), 2U);
  EXPECT_EQ(reports[0].at("total"), 3);
  EXPECT_EQ(reports[1].at("total"), 2);
}

TEST_F(Profiles, SplitTimeOffACpuIntoSleepAndWaiting) {
  trace.at(0s).task(30, "daemon").add("kreel:task_state", {{"state", 'S'}});
  trace.at(1s).task(10, "reader").stack({"perf_trace_sched_switch", "read_disk"});
  trace.add("sched:sched_switch", {{"prev_pid", 10}, {"prev_state", 2}});
  trace.at(3s).task(0, "swapper/0").add("sched:sched_waking", {{"pid", 10}});
  trace.at(3500ms).add("sched:sched_switch", {{"next_pid", 10}});
  trace.at(4s)
      .task(10, "reader")
      .stack({"poll"})
      .add("sched:sched_switch", {{"prev_pid", 10}, {"prev_state", 1}});
  trace.finish(5s);

  EXPECT_EQ(folded({"--off-cpu"}),
            "reader;poll 1000000000\nreader;read_disk 2000000000\nreader;read_disk;[waiting for a CPU] "
            "500000000\n");
  EXPECT_EQ(folded({"--off-cpu", "--state", "D", "--from", "2500ms"}), "reader;read_disk 500000000\n");
}

TEST_F(Profiles, WeighOnlyWhatIsProvedToLeakUnlessAsked) {
  trace.stack({"lose", "open"}).add("kmem:kmalloc", {{"ptr", 0x1000}, {"bytes_alloc", 64}});
  trace.stack({"tidy", "open"}).add("kmem:kmalloc", {{"ptr", 0x2000}, {"bytes_alloc", 128}});
  trace.add("kmem:kfree", {{"ptr", 0x2000}});
  trace.at(999ms).stack({"fresh"}).add("kmem:kmalloc", {{"ptr", 0x3000}, {"bytes_alloc", 32}});
  trace.finish(1s);
  EXPECT_EQ(folded({"--leaks"}), "open;lose 64\n");
  EXPECT_EQ(folded({"--leaks", "--uncertain"}), "[uncertain: young];fresh 32\nopen;lose 64\n");
}

TEST_F(Profiles, WeighACountersSamplesByTheirPeriods) {
  trace.declare("page-faults", "sample_period", EventSource::software);
  for (const int period : {1, 2, 3}) trace.stack({"often"}).add("page-faults", {{"sample_period", period}});
  trace.stack({"heavy"}).add("page-faults", {{"sample_period", 500}});
  trace.finish(1s);
  EXPECT_EQ(folded({"-e", "page-faults"}), "test;heavy 500\ntest;often 6\n");
}

TEST_F(Profiles, WeighAnyEventByAnyField) {
  for (const int bytes : {64, 128, -1}) trace.stack({"open"}).add("kmem:kmalloc", {{"bytes_alloc", bytes}});
  trace.add("kmem:kfree");
  trace.finish(1s);
  EXPECT_EQ(folded({"-e", "kmem:kmalloc", "--weight", "bytes_alloc"}), "test;open 192\n");
  EXPECT_EQ(folded({"-e", "kmem:kmalloc/bytes_alloc > 100/", "-e", "kmem:kmalloc/bytes_alloc > 0/"}),
            "test;open 2\n");
  EXPECT_EQ(folded({"-e", "kmem:*"}), "test;[kmem:kfree] 1\ntest;open;[kmem:kmalloc] 3\n");
}

TEST_F(Profiles, SayWhatIsWrongWithARequest) {
  const std::string path = trace.finish(1s);
  const std::vector<std::pair<Arguments, std::string>> cases{
      {{"--off-cpu", "--leaks"}, "only one of"},
      {{"--weight", "ptr"}, "needs -e"},
      {{"-e", "kmem:kmalloc", "--weight", "bytes_aloc"}, "bytes_alloc"},
      {{"-e", "kmem:kmalloc", "--weight", "name"}, "not a number"},
      {{"--min-busy", "101"}, "percentage"},
      {{"--off-cpu", "--state", "Z"}, "S, D, I, T and R"},
      {{"--exclude-user", "--exclude-kernel"}, "nothing to show"}};
  for (auto [arguments, message] : cases) {
    arguments.insert(arguments.begin(), {"flame", path});
    const Outcome outcome = kreel(arguments);
    EXPECT_EQ(outcome.status, 2);
    EXPECT_THAT(outcome.err, HasSubstr(message));
  }
  TraceBuilder empty;
  EXPECT_THAT(kreel({"profile", empty.finish(1s)}).err, HasSubstr("kreel-record --preset profile"));
}

TEST_F(Profiles, DrawABoundedPictureThatAdmitsWhatItLacks) {
  for (int i = 0; i < 15'000; ++i)
    trace.stack({"a" + std::to_string(i % 150), "b" + std::to_string(i / 150)}).add("cpu-clock");
  trace.gap(1ms, 2ms, 42);
  const std::string svg = kreel({"flame", "-o", "-", trace.finish(1s)}).out;
  EXPECT_LT(svg.size(), 100'000U);
  EXPECT_THAT(svg, HasSubstr("or less are not drawn"));
  EXPECT_THAT(svg, HasSubstr("42 events lost"));
}

TEST(LiveProfile, SplitsTimeAsTheWorkloadDid) {
  if (geteuid() != 0) GTEST_SKIP() << "recording needs root";
  const TempDir folder;
  const std::string path = folder / "trace";
  const Outcome recorded =
      shell("kreel-record --preset profile,sched -F 997 -o " + path + " -- three_to_one");
  ASSERT_EQ(recorded.status, 0) << recorded.err;
  const auto total_of = [&](const char* kind, const char* function) {
    const Json report = kreel_json({"profile", kind, path});
    for (const Json& row : report.at("rows")) {
      if (row.at("name") == function) return row.at("total").get<double>();
    }
    return 0.0;
  };
  const double three = total_of("--on-cpu", "spin_three_parts"), one = total_of("--on-cpu", "spin_one_part");
  EXPECT_NEAR(three / (three + one), 0.75, 0.05);
  const double slept = std::stod(recorded.out);
  EXPECT_NEAR(total_of("--off-cpu", "sleep_a_while"), slept, slept * 0.05);
}

}  // namespace
}  // namespace kreel::test
