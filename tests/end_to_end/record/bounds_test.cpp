// What happens when the recorder cannot keep up, is killed, or has little privilege.
#include <fcntl.h>
#include <signal.h>
#include <sys/stat.h>
#include <unistd.h>

#include "format/base/file.h"
#include "recorder.h"

namespace kreel::test {
namespace {

using testing::HasSubstr;

// Root's user id, so that tracefs can be read, with no capability but this one.
const Arguments kOnlyPerfmon{"setpriv", "--bounding-set=-all,+perfmon", "--inh-caps=-all"};

void freeze(const Process& process) {
  process.signal(SIGSTOP);
  ASSERT_TRUE(eventually([&] { return state_of(process) == 'T'; }));
}

int64_t offered(const Json& summary) {
  return summary.at("events").get<int64_t>() + summary.at("lost").get<int64_t>();
}

TEST_F(Recorder, StoppedMidRunAndJustBeforeTheEndItCountsEveryLoss) {
  const auto recording =
      start(Arguments{"-e", kCalls, "-m", "1", "--"} + workload({"calls",  "10",
                                                                 "await",  folder / "first",
                                                                 "calls",  "20000",
                                                                 "create", folder / "first-done",
                                                                 "await",  folder / "middle",
                                                                 "calls",  "10",
                                                                 "create", folder / "middle-done",
                                                                 "await",  folder / "last",
                                                                 "calls",  "30000",
                                                                 "create", folder / "last-done"}));
  freeze(*recording);
  create("first");
  await("first-done");
  recording->signal(SIGCONT);
  // The kernel has not yet written a word about this loss: no event has followed it.
  ASSERT_TRUE(eventually([&] { return status().at("lost") > 0; }));
  create("middle");
  await("middle-done");
  freeze(*recording);
  create("last");
  await("last-done");
  recording->signal(SIGCONT);
  EXPECT_THAT(recording->wait().err, HasSubstr("events lost"));

  const Json summary = info();
  EXPECT_EQ(offered(summary), 50020);
  EXPECT_GT(summary.at("lost"), 45000);
  EXPECT_GE(gaps("lost").at("gaps"), 2);
  EXPECT_EQ(events("syscalls:sys_enter_lseek/offset >= 20010 && offset < 20020/").size(), 10U);
}

TEST_F(Recorder, RacingATinyRingItCountsEveryLoss) {
  record({"-e", kCalls + ",syscalls:sys_exit_lseek/ret==-9/stack/", "-m", "1"},
         {"calls", "100000", "child", "100000"});
  EXPECT_EQ(offered(info()), 400000);
}

TEST_F(Recorder, NamesAreMendedAfterRecordsOfTasksAreLost) {
  const auto recording = start(Arguments{"-g", "-e", kCalls, "--max-memory", "16M", "--"} +
                               workload({"cpu", "0", "await", folder / "go", "churn", "400", "0", "name",
                                         "renamed", "create", folder / "done", "busy", folder / "end"}));
  freeze(*recording);
  create("go");
  await("done");
  recording->signal(SIGCONT);
  EXPECT_TRUE(eventually(
      [&] { return !shell("kreel trace --no-stacks --comm renamed " + trace + " | head -1").out.empty(); }));
  create("end");
  EXPECT_EQ(recording->wait().status, 0);
  EXPECT_FALSE(gaps("side-band").is_null());
}

TEST_F(Recorder, AStuckPipeCostsCountedEventsAndNeverStopsTheWorkload) {
  const std::string fifo = std::exchange(trace, folder / "copy");
  ASSERT_EQ(mkfifo(fifo.c_str(), 0600), 0);
  const UniqueFd unread = open_file(fifo, O_RDONLY | O_NONBLOCK);
  const auto recording =
      start(Arguments{"-e", kCalls, "-o", fifo, "--max-memory", "12M", "--"} +
            workload({"busy", folder / "enough", "calls", "100000", "create", folder / "done"}));
  ASSERT_TRUE(eventually([&] { return status().at("state") == "waiting for the output"; }));
  create("enough");
  await("done");
  ASSERT_EQ(shell("cat " + fifo + " > " + trace).status, 0);
  const Outcome outcome = recording->wait();
  EXPECT_EQ(outcome.status, 0);
  const Json summary = info();
  EXPECT_GT(summary.at("lost"), 0);
  EXPECT_EQ(offered(summary), std::stoll(outcome.out) + 100000);
}

TEST_F(Recorder, AFewEventsReachTheFileOnTheTimerAndSurviveAKill) {
  Process target(workload({"await", folder / "go", "calls", "3", "await", folder / "never"}));
  const auto recording = start({"-e", kCalls, "-p", std::to_string(target.pid()), "--flush", "50ms"});
  create("go");
  EXPECT_TRUE(eventually([&] { return info().at("events") == 3; }));
  recording->signal(SIGKILL);
  recording->wait();
  EXPECT_EQ(info().at("events"), 3);
  EXPECT_EQ(info().at("complete"), false);
}

TEST_F(Recorder, AReaderThatLeavesEndsTheRecordingWithAnError) {
  const Outcome outcome = shell("kreel-record -e '" + kCalls +
                                "' -o - -- known_calls busy /no/such/file | head -c 100 >/dev/null");
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.err, HasSubstr("closed the pipe"));
}

TEST_F(Recorder, TheLeastMemoryThatItNamesIsEnoughAndIsKept) {
  const std::string refusal = run(recorder({"-g", "-e", kCalls, "--max-memory", "1M", "true"})).err;
  ASSERT_THAT(refusal, HasSubstr("at least "));
  const long least = std::stol(refusal.substr(refusal.find("at least ") + 9));
  const auto recording = start(
      Arguments{"-g", "-e", kCalls, "--max-memory", std::to_string(least) + "M", "--"} +
      workload({"churn", "300", "0", "calls", "300000", "create", folder / "done", "await", folder / "end"}));
  await("done");
  const std::string status = read_file("/proc/" + std::to_string(recording->pid()) + "/status");
  create("end");
  EXPECT_THAT(recording->wait().err, HasSubstr("memory within"));
  EXPECT_EQ(offered(info()), 300300);
#ifndef __SANITIZE_ADDRESS__
  constexpr int kBaseMiB = 8;
  EXPECT_LE(std::stol(status.substr(status.find("VmHWM:") + 6)), (least + kBaseMiB) * 1024);
#endif
}

TEST_F(Recorder, CapPerfmonIsEnoughAndRingsShrinkToTheLockedMemoryLimit) {
  const Outcome outcome =
      run(Arguments{"prlimit", "--memlock=2000000"} + kOnlyPerfmon +
          recorder(Arguments{"--preset", "sched", "-e", kCalls, "--"} + workload({"calls", "7"})));
  ASSERT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_EQ(events().size(), 7U);
  // Without CAP_SYSLOG, the kernel shows its addresses only if it lets everybody profile it.
  const bool is_hidden =
      run(kOnlyPerfmon + Arguments{"grep", "-qE", "^0+ T _stext", "/proc/kallsyms"}).status == 0;
  EXPECT_EQ(outcome.err.find("hides its addresses") != std::string::npos, is_hidden) << outcome.err;
}

TEST_F(Recorder, RingsThatWereAskedForAndCannotBeLockedAreAnError) {
  if (read_file("/proc/sys/kernel/perf_event_paranoid").starts_with("-1"))
    GTEST_SKIP() << "this kernel has no limit";
  const Outcome outcome =
      run(Arguments{"prlimit", "--memlock=0"} + kOnlyPerfmon + recorder({"-e", kCalls, "-m", "8M", "true"}));
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.err, HasSubstr("ulimit -l"));
}

TEST_F(Recorder, ItRaisesItsOwnDescriptorLimitButNotTheCommands) {
  const Arguments many = recorder({"-e", "syscalls:sys_*_read*", "--", "sh", "-c", "ulimit -n"});
  const Outcome raised = run(Arguments{"prlimit", "--nofile=16:"} + many);
  EXPECT_EQ(raised.status, 0) << raised.err;
  EXPECT_EQ(raised.out, "16\n");
  const Outcome refused = run(Arguments{"prlimit", "--nofile=16:16"} + many);
  EXPECT_EQ(refused.status, 1);
  EXPECT_THAT(refused.err, HasSubstr("ulimit -n"));
}

TEST_F(Recorder, AnOrdinaryUserProfilesTheirOwnCodeAndIsToldWhatElseTakes) {
  if (read_file("/proc/sys/kernel/perf_event_paranoid") != "2\n")
    GTEST_SKIP() << "needs the usual perf_event_paranoid of 2";
  const std::string as_nobody =
      "cd " + folder.path() +
      " && chmod 777 . && cp \"$(command -v kreel-record)\" \"$(command -v known_calls)\" . && "
      "setpriv --reuid 65534 --regid 65534 --clear-groups ./kreel-record --control none ";
  const Outcome profiled = shell(as_nobody + "--preset profile -F 1000 ./known_calls spin 100");
  ASSERT_EQ(profiled.status, 0) << profiled.err;
  EXPECT_THAT(profiled.err, HasSubstr("user space only"));
  EXPECT_GT(info().at("events"), 0);
  const Outcome counted = shell(as_nobody + "--preset counters -d 10ms");
  EXPECT_EQ(counted.status, 0) << counted.err;
  EXPECT_THAT(kreel({"counters", trace}).out, HasSubstr("memory"));
  EXPECT_THAT(shell(as_nobody + "-e cpu-clock -d 1ms -p " + std::to_string(getpid())).err,
              HasSubstr("another user's"));
  for (const char* more : {"-e cpu-clock -a -d 1ms", "--preset sched true"}) {
    const Outcome refused = shell(as_nobody + more);
    EXPECT_EQ(refused.status, 1);
    EXPECT_THAT(refused.err, testing::AllOf(HasSubstr("no permission"), HasSubstr("as root")));
  }
}

TEST_F(Recorder, InsideAPidNamespaceTasksHaveItsIds) {
  for (const Arguments& unshare :
       {Arguments{"unshare", "-pf", "--mount-proc"}, Arguments{"unshare", "-pf"}}) {
    const Outcome outcome = run(unshare + recorder(Arguments{"--preset", "sched", "-e", kCalls, "--"} +
                                                   workload({"calls", "2", "child", "3"})));
    ASSERT_EQ(outcome.status, 0) << outcome.err;
    const std::vector<Json> calls = events();
    ASSERT_EQ(calls.size(), 5U);
    EXPECT_EQ(calls.front().at("pid"), 2);
    EXPECT_EQ(calls.back().at("comm"), "known_calls");
  }
}

}  // namespace
}  // namespace kreel::test
