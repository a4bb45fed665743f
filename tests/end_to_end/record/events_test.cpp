// Which events are recorded, for whom, and into what.
#include <signal.h>
#include <sys/stat.h>

#include <map>

#include "recorder.h"

namespace kreel::test {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;
using testing::Pair;

std::map<std::string, int> count_by_name(const std::vector<Json>& events) {
  std::map<std::string, int> counts;
  for (const Json& event : events) ++counts[event.at("comm")];
  return counts;
}

std::string probe_list() { return read_file("/sys/kernel/tracing/uprobe_events"); }

std::string probe_on(const std::string& kind, const std::string& arguments,
                     const std::string& binary = workload_path("known_calls")) {
  return kind + ":known_call@\"" + binary + "\"(" + arguments + ")";
}

TEST_F(Recorder, FiftyThousandWritesAreFiftyThousandEvents) {
  const Outcome outcome = run(recorder({"-e", "syscalls:sys_enter_write/fd==1/", "--", "dd", "if=/dev/zero",
                                        "of=/dev/null", "bs=1", "count=50000", "status=none"}));
  EXPECT_THAT(outcome.err, HasSubstr("50,000 events, 0 lost"));
  const Json summary = info();
  EXPECT_EQ(summary.at("events"), 50000);
  EXPECT_EQ(summary.at("lost"), 0);
  EXPECT_EQ(summary.at("complete"), true);
}

TEST_F(Recorder, AFewEventsWithStacksAreSmallAndReplayWithoutTheMachine) {
  record({"-g", "-e", kCalls + ",kmem:kmalloc"}, {"calls", "5"});
  EXPECT_LT(read_file(trace).size(), 50'000U);
  const std::string here = kreel({"trace", trace}).out;
  EXPECT_THAT(here, HasSubstr("kmem:kmalloc"));
  EXPECT_THAT(here, HasSubstr("entry_SYSCALL"));
  // The checkout may lie where nobody else can enter.
  const Outcome elsewhere =
      shell("cd " + folder.path() +
            " && chmod 755 . && chmod 644 trace.kreel && cp \"$(command -v kreel)\" . && "
            "unshare -m sh -c 'mount -t tmpfs none /proc && mount -t tmpfs none /sys && "
            "setpriv --reuid 65534 --regid 65534 --clear-groups ./kreel trace trace.kreel'");
  EXPECT_EQ(elsewhere.out, here) << elsewhere.err;
}

TEST_F(Recorder, LinksNothingOfTheAnalyzer) {
  const std::string libraries = run({"ldd", build_path("bin/kreel-record")}).out;
  EXPECT_THAT(libraries, HasSubstr("libzstd"));
  for (const char* name : {"Qt", "libdw", "sqlite", "luajit", "libkreel"})
    EXPECT_THAT(libraries, Not(HasSubstr(name)));
}

TEST_F(Recorder, EachSampleHasTheNameThatItsTaskHadThen) {
  record({"-e", kCalls},
         {"calls", "1", "name", "second", "calls", "2", "thread", "3", "name", "third", "child", "4"});
  const std::vector<Json> calls = events();
  EXPECT_THAT(count_by_name(calls), ElementsAre(Pair("known_calls", 1), Pair("second", 5), Pair("third", 4)));
  EXPECT_NE(calls.at(3).at("tid"), calls.at(3).at("pid"));
  EXPECT_NE(calls.back().at("pid"), calls.front().at("pid"));
  EXPECT_EQ(events("kreel:task_start").size(), 2U);
  EXPECT_EQ(events("kreel:task_exec").size(), 1U);
  EXPECT_EQ(events("kreel:task_exit").size(), 3U);
}

TEST_F(Recorder, ShortProcessesKeepTheirNamesAndMappings) {
  record({"-g", "-e", kCalls}, {"churn", "200", "0"});
  const std::vector<Json> calls = events();
  ASSERT_EQ(calls.size(), 200U);
  for (size_t i = 0; i < calls.size(); ++i) {
    EXPECT_EQ(calls[i].at("comm"), "churn-" + std::to_string(i));
    for (const std::string frame : calls[i].at("stack")) EXPECT_THAT(frame, Not(testing::StartsWith("0x")));
  }
}

TEST_F(Recorder, APidBringsItsThreadsAndLaterChildrenAndEndsTheRecording) {
  Process target(workload({"partner", folder / "go", "5", "create", folder / "up", "await", folder / "go",
                           "calls", "1", "thread", "2", "child", "3"}));
  Process bystander(workload({"await", folder / "go", "calls", "100"}));
  await("up");
  const auto recording = start({"-e", kCalls, "-p", std::to_string(target.pid())});
  create("go");
  EXPECT_EQ(recording->wait().status, 0);
  EXPECT_THAT(count_by_name(events()), ElementsAre(Pair("known_calls", 6), Pair("partner", 5)));
}

TEST_F(Recorder, ATidIsThatThreadAlone) {
  Process target(workload({"partner", folder / "go", "5", "create", folder / "up", "await", folder / "go",
                           "calls", "1", "child", "3"}));
  await("up");
  const auto recording = start({"-e", kCalls, "-t", std::to_string(target.pid())});
  create("go");
  EXPECT_EQ(recording->wait().status, 0);
  EXPECT_EQ(info().at("events"), 1);
}

TEST_F(Recorder, FilterNarrowsOnlyTheEventsBeforeIt) {
  record({"-e", kCalls, "--filter", "offset < 3", "-e", "syscalls:sys_exit_lseek"}, {"calls", "10"});
  EXPECT_EQ(events("syscalls:sys_enter_lseek").size(), 3U);
  EXPECT_EQ(events("syscalls:sys_exit_lseek").size(), 10U);
}

TEST_F(Recorder, AnEventSelectedTwiceIsRecordedOnce) {
  record({"-e", "syscalls:sys_*_lseek", "-e", "syscalls:sys_enter_lseek//stack/key=fd/"}, {"calls", "10"});
  const Json summary = info();
  EXPECT_EQ(summary.at("events"), 20);
  EXPECT_EQ(summary.at("types").at(0).at("selector"), "syscalls:sys_enter_lseek//stack/key=fd/");
}

TEST_F(Recorder, APeriodKeepsEveryNthEvent) {
  record({"-e", "syscalls:sys_exit_lseek/ret==-9/period=10/"}, {"calls", "1000"});
  // Each CPU counts by itself, so a move between them can leave a few over.
  EXPECT_NEAR(info().at("events").get<double>(), 100, 8);
}

TEST_F(Recorder, SchedulerStatisticsDoNotFlood) {
  record({"-e", "sched:sched_stat_runtime"}, {"spin", "20"});
  const Json summary = info();
  EXPECT_GT(summary.at("events"), 0);
  EXPECT_LT(summary.at("events"), 10000);
}

TEST_F(Recorder, AClockSamplesAtItsFrequencyAndInTheModesAsked) {
  record({"-e", "cpu-clock", "-F", "500", "--exclude-kernel"}, {"spin", "200"});
  const std::vector<Json> samples = events("cpu-clock");
  EXPECT_GT(samples.size(), 20U);
  for (const Json& sample : samples) {
    EXPECT_EQ(sample.at("fields").at("sample_period"), 2'000'000);
    EXPECT_EQ(sample.at("fields").at("sample_mode"), 2);
  }
}

TEST_F(Recorder, ABreakpointSeesEachWrite) {
  const Outcome outcome =
      run(recorder(Arguments{"-e", "mem:0x10000000:w", "--"} + workload({"write", "37"})));
  if (access("/sys/bus/event_source/devices/breakpoint", F_OK) != 0 && is_refusal(outcome, "mem:0x10000000"))
    GTEST_SKIP() << "this machine has no breakpoints";
  ASSERT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_EQ(info().at("events"), 37);
}

TEST_F(Recorder, UserProbesFetchArgumentsAndResultsAndAreRemoved) {
  const std::string binary = folder / "a name with #blanks";
  ASSERT_EQ(run({"cp", workload_path("known_calls"), binary}).status, 0);
  Process recording(
      recorder({"--unsafe-return-probes", "-e", probe_on("uprobe", "n=%di:s64", binary), "-e",
                probe_on("uretprobe", "twice=$retval:s64", binary), "--", binary, "calls", "4"}));
  const std::string group = "kreel_" + std::to_string(recording.pid());
  ASSERT_EQ(recording.wait().status, 0);
  EXPECT_EQ(events("uprobe:known_call@x").at(3).at("fields").at("n"), 3);
  EXPECT_EQ(events("uretprobe:known_call@x").at(3).at("fields").at("twice"), 6);
  EXPECT_EQ(info().at("events"), 8);
  EXPECT_THAT(probe_list(), Not(HasSubstr(group)));
}

TEST_F(Recorder, ProbesOfAKilledRecorderAreClearedAndThoseOfALiveOneAreNot) {
  Process target(workload({"await", folder / "never"}));
  const Arguments probing{"-e", probe_on("uprobe", "n=%di"), "-p", std::to_string(target.pid())};
  const auto live = start(probing + Arguments{"--control", "none", "-o", folder / "live"});
  const auto killed = start(probing);
  const std::string stale = "kreel_" + std::to_string(killed->pid()) + "/";
  EXPECT_THAT(probe_list(), HasSubstr(stale));
  killed->signal(SIGKILL);
  killed->wait();
  record({"-e", kCalls}, {});
  EXPECT_THAT(probe_list(), Not(HasSubstr(stale)));
  EXPECT_THAT(probe_list(), HasSubstr("kreel_" + std::to_string(live->pid()) + "/"));
  live->signal(SIGTERM);
  EXPECT_EQ(live->wait().status, 0);
}

TEST_F(Recorder, AReturnProbeOnAGoProgramIsRefused) {
  const std::string binary = folder / "go-like";
  write_file(folder / "content", "go");
  ASSERT_EQ(run({"objcopy", "--add-section", ".go.buildinfo=" + folder / "content",
                 workload_path("known_calls"), binary})
                .status,
            0);
  const Outcome outcome = run(recorder({"-e", probe_on("uretprobe", "r=$retval", binary), "--", "true"}));
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.err, HasSubstr("is a Go program"));
  EXPECT_EQ(run(recorder({"-e", probe_on("uprobe", "n=%di", binary), "--", "true"})).status, 0);
}

TEST_F(Recorder, BadRequestsSayWhatIsWrongAndCostNoTrace) {
  struct Case {
    Arguments arguments;
    int status;
    std::string message;
  };
  const std::vector<Case> cases{
      {{"-e", "sched:sched_swich", "true"}, 2, "did you mean 'sched:sched_switch'"},
      {{"-e", "cpu-clok", "true"}, 2, "did you mean 'cpu-clock'"},
      {{"-e", "sched:sched_switch/prev_pdi==1/", "true"}, 2, "did you mean 'prev_pid'"},
      {{"-e", "cpu-clock", "--filter", "a==1", "true"}, 2, "only tracepoints and probes take a filter"},
      {{"--filter", "a==1", "true"}, 2, "must follow the -e"},
      {{"--preset", "shed", "true"}, 2, "did you mean 'sched'"},
      {{"-e", "uprobe:known_cal@\"" + workload_path("known_calls") + "\"", "true"},
       2,
       "did you mean 'known_call'"},
      {{"-e", probe_on("uprobe", "n=%nosuch"), "true"}, 1, "register"},
      {{"-e", kCalls, "-C", "9999"}, 2, "the CPUs online are"},
      {{"-e", kCalls, "-p", "2147483647"}, 1, "there is no process"},
      {{"-e", kCalls, "-G", "no/such/group"}, 1, "cgroup"},
      {{"-e", kCalls, "--max-memory", "1M", "true"}, 2, "give at least"},
      {{"-e", kCalls, "-m", "1", "--call-graph", "dwarf", "true"}, 2, "too small for stack copies"},
      {{"-e", kCalls, "--after", "1s", "true"}, 2, "--after needs --flight"},
      {{"-e", kCalls, "--ready-file", "/no/such/file", "true"}, 1, "cannot create /no/such/file"},
      {{"-e", kCalls, "no-such-command"}, 1, "command not found"},
      {{"-e", kCalls, "/etc/passwd"}, 1, "Permission denied"}};
  write_file(trace, "older");
  for (const Case& bad : cases) {
    const Outcome outcome = run(recorder(bad.arguments));
    EXPECT_EQ(outcome.status, bad.status) << bad.message;
    EXPECT_THAT(outcome.err, HasSubstr(bad.message));
    EXPECT_THAT(files(), ElementsAre("trace.kreel")) << bad.message;
    EXPECT_EQ(read_file(trace), "older");
  }
}

TEST_F(Recorder, ExitsAsItsCommandDoes) {
  EXPECT_EQ(run(recorder({"-e", kCalls, "sh", "-c", "exit 7"})).status, 7);
  EXPECT_EQ(run(recorder({"-e", kCalls, "sh", "-c", "kill -USR2 $$"})).status, 128 + SIGUSR2);
}

TEST_F(Recorder, ADurationOrASignalFinishesTheTraceAndEndsTheCommand) {
  record({"-e", kCalls, "-d", "100ms"}, {"await", folder / "never"});
  EXPECT_EQ(info().at("complete"), true);
  EXPECT_GE(info().at("duration_ns"), 100'000'000);
  for (const int number : {SIGINT, SIGTERM}) {
    const auto recording = start(Arguments{"-e", kCalls, "--"} + workload({"await", folder / "never"}));
    recording->signal(number);
    EXPECT_EQ(recording->wait().status, 0);
    EXPECT_EQ(info().at("complete"), true);
  }
}

TEST_F(Recorder, TheTraceIsPrivateAndTheOlderOneIsKept) {
  write_file(trace, "older");
  record({"-e", kCalls}, {});
  struct stat status{};
  stat(trace.c_str(), &status);
  EXPECT_EQ(status.st_mode & 0777, 0600U);
  EXPECT_EQ(read_file(trace + ".old"), "older");
  EXPECT_THAT(files(), ElementsAre("trace.kreel", "trace.kreel.old"));
}

TEST_F(Recorder, TheCommandsOutputStaysOutOfAStreamedTrace) {
  const Outcome outcome = shell("kreel-record -e '" + kCalls +
                                "' -o - -- sh -c 'echo noise; known_calls calls 9' | kreel info --json -");
  EXPECT_THAT(outcome.err, HasSubstr("noise"));
  const Json summary = Json::parse(outcome.out);
  EXPECT_EQ(summary.at("events"), 9);
  EXPECT_THAT(summary.at("warnings"), IsEmpty());
}

TEST_F(Recorder, AFifoIsWrittenIntoAndNotRenamed) {
  ASSERT_EQ(mkfifo(trace.c_str(), 0600), 0);
  Process reader({"sh", "-c", program_path("kreel") + " info --json - < " + trace});
  record({"-e", kCalls}, {"calls", "9"});
  EXPECT_EQ(Json::parse(reader.wait().out).at("events"), 9);
  EXPECT_THAT(files(), ElementsAre("trace.kreel"));
}

TEST_F(Recorder, ListsEventsAndTheirFields) {
  EXPECT_THAT(kreel_record({"--list"}).out,
              testing::AllOf(HasSubstr("cpu-clock\n"), HasSubstr("\nsched:sched_switch\n")));
  const std::string some = kreel_record({"--list", "sched:sched_sw*"}).out;
  EXPECT_THAT(some, HasSubstr("prev_comm"));
  EXPECT_THAT(some, Not(HasSubstr("sched_waking")));
  EXPECT_EQ(kreel_record({"--list", "no:such"}).status, 2);
}

TEST_F(Recorder, MountsTracefsWhereItIsMissing) {
  const Outcome outcome = shell(
      "unshare -m sh -c 'umount -a -l -t tracefs,debugfs; ! grep tracefs /proc/mounts && "
      "kreel-record -e \"" +
      kCalls + "\" -o " + trace + " known_calls calls 3'");
  ASSERT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_EQ(info().at("events"), 3);
}

TEST_F(Recorder, TheSchedPresetStatesTasksThatNeverRun) {
  Process sleeper({"sleep", "1000"});
  ASSERT_TRUE(eventually([&] {
    return read_file("/proc/" + std::to_string(sleeper.pid()) + "/stat").find("(sleep) S") !=
           std::string::npos;
  }));
  record({"--preset", "sched"}, {"calls", "1"});
  std::vector<std::string> states;
  for (const Json& note : events("kreel:task_state")) {
    if (note.at("tid") == sleeper.pid())
      states.push_back(note.at("comm").get<std::string>() + " " + note.at("fields").at("state").get<char>());
  }
  EXPECT_THAT(states, Contains("sleep S"));
}

}  // namespace
}  // namespace kreel::test
