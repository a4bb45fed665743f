// top, num-dist, signal and net on this kernel, against workloads whose behaviour is known.
#include <csignal>

#include "piped.h"
#include "support/known_traffic.h"

namespace kreel::test {
namespace {

using testing::Contains;
using testing::HasSubstr;
using testing::Not;

using Top = Piped;
using NumDist = Piped;
using Signal = Piped;

// Each call has its serial number as the offset: 0 to 99 in the main thread, then 100 to 129 in another.
const std::string kCallsOfTwoThreads = "known_calls name counted calls 100 thread 30";
const std::string kSeek = "syscalls:sys_enter_lseek/fd==777777/";

TEST_F(Top, CountsAndSumsForEachThreadWithStoredAttributes) {
  const Json report = record_and_analyse(
      "-e '" + kSeek + "top-by=offset/alias=sum/,syscalls:sys_exit_lseek/ret==-9/alias=failed/'",
      kCallsOfTwoThreads, "top");
  EXPECT_EQ(column(report.at("rows"), "sum"), Json({4950, 3435}));
  EXPECT_EQ(column(report.at("rows"), "failed"), Json({100, 30}));
  EXPECT_EQ(column(report.at("rows"), "comm"), Json({"counted", "counted"}));

  const Json by_name = kreel_json({"top", "--only-comm", trace}).at("rows");
  EXPECT_EQ(row_with(by_name, {{"comm", "counted"}}).at("sum"), 129 * 130 / 2);
  const Json signed_sum =
      kreel_json({"top", "-e", "syscalls:sys_exit_lseek//top-add=ret/alias=ret/", "--key", "pid", trace});
  EXPECT_EQ(column(signed_sum.at("rows"), "ret"), Json({-9 * 130}));
}

TEST_F(Top, ShowsOneEventUnderTwoFiltersSideBySide) {
  const std::string events =
      "-e 'syscalls:sys_enter_lseek/fd==777777&&offset<10/alias=low/,"
      "syscalls:sys_enter_lseek/fd==777777&&offset>4/alias=high/'";
  const Json report = record_and_analyse(events, kCallsOfTwoThreads, "top --by none " + events);
  EXPECT_EQ(report.at("totals"), Json({{"low", 10}, {"high", 125}}));
}

TEST_F(Top, TakesTextAsAKey) {
  const Json report =
      record_and_analyse("-e 'sched:sched_process_exec//key=filename/'", "known_calls churn 12 0", "top");
  EXPECT_EQ(row_with(report.at("rows"), {{"filename", "/bin/true"}}).at("count"), 12);
}

TEST_F(NumDist, GivesTheExactFiguresOfKnownValues) {
  const Json report =
      record_and_analyse("-g -e '" + kSeek + "delay=offset/'", kCallsOfTwoThreads, "mpdelay --than 126");
  const Json row = report.at("rows").at(0);
  for (const auto& [key, value] : std::map<std::string, int>{
           {"count", 130}, {"sum", 8385}, {"min", 0}, {"p50", 64}, {"p95", 123}, {"p99", 128}, {"max", 129}})
    EXPECT_EQ(row.at(key), value) << key;
  EXPECT_EQ(column(report.at("outliers"), "value"), Json({129, 128, 127}));
  EXPECT_THAT(report.at("outliers").at(0).at("stack"), Contains("syscall"));
}

TEST_F(NumDist, KnowsThatRunTimesAreDurations) {
  const Json report = record_and_analyse("-e 'sched:sched_stat_runtime//delay=runtime/'",
                                         "known_calls spin 100", "num-dist --heatmap " + folder / "map.svg");
  EXPECT_GT(report.at("rows").at(0).at("sum_ns"), 90'000'000);
  EXPECT_THAT(read_file(folder / "map.svg"), HasSubstr("sched_stat_runtime: runtime"));
}

TEST_F(Signal, TellsSendersTargetsAndResults) {
  const Json report = record_and_analyse("--preset signal", "known_signals", "signal --target 'sig-*'");
  const auto count = [&](const Json& values) { return rows_with(report.at("signals"), values).size(); };
  const int64_t pid = truth.at("pid"), child = truth.at("child"), worker = truth.at("worker");
  EXPECT_EQ(
      count({{"signal", SIGUSR1}, {"sender_pid", pid}, {"target_pid", child}, {"directed_at", "process"}}),
      7);
  EXPECT_EQ(count({{"name", "SIGTERM"}, {"sender_comm", "sig-source"}, {"target_comm", "sig-target"}}), 1);
  EXPECT_EQ(
      count({{"signal", SIGUSR2}, {"target_pid", pid}, {"target_tid", worker}, {"directed_at", "thread"}}),
      5);
  EXPECT_EQ(count({{"signal", SIGUSR2}, {"result", "coalesced"}}), 4);
  EXPECT_EQ(count({{"signal", SIGHUP}, {"result", "ignored"}, {"target_pid", pid}}), 3);
  EXPECT_EQ(
      count({{"signal", SIGALRM}, {"origin", "interrupt"}, {"sender_pid", nullptr}, {"target_pid", pid}}), 1);
  EXPECT_EQ(
      count({{"signal", SIGCHLD}, {"origin", "kernel"}, {"sender_pid", child}, {"cause", "child killed"}}),
      1);
  EXPECT_EQ(report.at("count"), 18);
  EXPECT_EQ(
      row_with(report.at("taken"), {{"signal", SIGUSR1}, {"tid", child}, {"action", "handler"}}).at("count"),
      7);
  // The C library's kill() has no frame, so its caller may be missing.
  const Json stack = row_with(report.at("signals"), {{"signal", SIGTERM}}).at("stack");
  EXPECT_THAT(stack, Contains("kill"));
  EXPECT_THAT(stack, Contains("main"));
  EXPECT_EQ(kreel_json({"signal", "--target", "sig-t*", "--pid", std::to_string(pid), trace}).at("count"), 8);
}

TEST_F(Signal, SeesAStrangerSignalTheTarget) {
  Process target({"sleep", "600"});
  Process recorder(
      {program_path("kreel-record"), "--preset", "signal", "-p", std::to_string(target.pid()), "-o", trace});
  ASSERT_TRUE(eventually([&] { return kreel({"info", trace}).status == 0; }));
  const pid_t victim = target.pid();
  target.signal(SIGKILL);
  target.wait();
  ASSERT_EQ(recorder.wait().status, 0);
  const Json signals = kreel_json({"signal", "-s", "kill", trace}).at("signals");
  EXPECT_EQ(column(signals, "sender_pid"), Json({getpid()}));
  EXPECT_EQ(column(signals, "target_pid"), Json({victim}));
}

class Net : public Piped {
 protected:
  void SetUp() override {
    Piped::SetUp();
    if (!IsSkipped() && run({"unshare", "--net", "true"}).status != 0)
      GTEST_SKIP() << "no network namespace can be made here";
  }

  Json record(const std::string& options) {
    return record_and_analyse("--preset net", "known_traffic " + device + " " + std::to_string(port),
                              "net --device " + device + options);
  }

  // Others may run the same workload at the same time.
  const std::string device = "known" + std::to_string(getpid());
  const int port = 2000 + getpid() % 9000 * 3;
  const Truth fact = [this](const std::string& key) { return truth.at(key); };
};

TEST_F(Net, AgreesWithTheKernelsOwnCounters) {
  // In so long a window, all the traffic is one burst.
  const Json report = record(" --window 1h --burst 200K");
  expect_known_packets(report, device, fact);
  expect_known_flows(report, port, fact);
  EXPECT_EQ(column(report.at("bursts"), "packets"), Json({fact("packets"), fact("packets")}));
  EXPECT_EQ(report.at("devices").at(0).at("netns"),
            report.at("namespaces_told_apart") ? Json(fact("netns")) : Json());
}

TEST_F(Net, RedactionHidesAddressesAndPortsAndKeepsTheFlows) {
  const Json before = record("").at("flows");
  const std::string redacted = folder / "redacted.kreel";
  ASSERT_EQ(kreel({"redact", trace, "-o", redacted}).status, 0);
  const Json after = kreel_json({"net", redacted}).at("flows");
  for (const std::string key : {"family", "retransmits", "bytes_in", "rtt_max_ns"})
    EXPECT_EQ(column(after, key), column(before, key)) << key;
  EXPECT_NE(column(after, "remote_port"), column(before, "remote_port"));
  const std::string events = kreel({"trace", redacted}).out;
  EXPECT_THAT(events, HasSubstr("tcp_retransmit_skb"));
  for (const std::string& secret :
       {std::string("127.0.0.1"), std::string("[::1]"), std::string("=::1 "), device})
    EXPECT_THAT(events, Not(HasSubstr(secret)));
  // A port is the same in a socket address as in its own field.
  const Json flow = rows_with(after, {{"bytes_in", 20'000}}).at(0);
  EXPECT_THAT(events, HasSubstr(":" + flow.at("remote_port").dump() + " mark="));
}

}  // namespace
}  // namespace kreel::test
