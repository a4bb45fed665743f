// --live and pipes, with the real recorder.
#include <gmock/gmock.h>
#include <unistd.h>

#include <csignal>
#include <filesystem>

#include "support/json.h"

namespace kreel::test {
namespace {

using testing::HasSubstr;
using testing::Not;

const std::string kCalls = " -e 'syscalls:sys_enter_lseek/fd==777777/' ";
const std::string kPairs = " multi-trace --json -k tid" + kCalls + "-e 'syscalls:sys_exit_lseek/ret==-9/' ";

size_t lines(const std::string& text) { return static_cast<size_t>(std::ranges::count(text, '\n')); }

class Live : public testing::Test {
 protected:
  void SetUp() override {
    if (geteuid() != 0) GTEST_SKIP() << "recording tracepoints needs root";
  }

  Outcome here(const std::string& command) const { return shell("cd " + folder.path() + "; " + command); }
  // In a process group of its own, as a terminal would run it.
  Process start(const std::string& command) const {
    return Process({"setsid", "bash", "-c", "cd $1; PATH=$2:$3:$PATH; trap : INT; " + command, "bash",
                    folder.path(), program_path(""), workload_path("")});
  }
  bool appears(std::string_view name) const {
    return eventually([&] { return std::filesystem::exists(folder / name); });
  }
  // Of the processes whose ids `stays` noted.
  bool any_runs() const {
    return here("for pid in $(cat pids); do grep -qv ') Z' /proc/$pid/stat && exit; done; exit 1").status ==
           0;
  }

  // A command that notes its own and the recorder's ids, makes 7 calls, and then stays.
  const std::string stays =
      " -- sh -c 'echo $$ $PPID > pids; exec known_calls calls 7 create called await end'";
  TempDir folder;
};

TEST_F(Live, CountsExactlyAndLeavesNothingOnDisk) {
  const Outcome outcome = here("kreel" + kPairs + "--live -- known_calls calls 500 child 250");
  EXPECT_EQ(Json::parse(outcome.out).at("count"), 750) << outcome.err;
  EXPECT_TRUE(std::filesystem::is_empty(folder.path()));
}

TEST_F(Live, AnEventThatIsNamedTwiceIsRecordedOnce) {
  const Outcome outcome = here(
      "kreel trace --live -e syscalls:sys_enter_lseek --filter 'fd==777777 && offset<6' "
      "-e 'syscalls:sys_enter_lseek/fd==777777 && offset>2 && offset<9/' -- known_calls calls 20");
  EXPECT_EQ(lines(outcome.out), 9) << outcome.out << outcome.err;
}

TEST_F(Live, TheCommandKeepsItsInputAndStatusAndPrintsOnStandardError) {
  const Outcome outcome = here("echo hello | kreel latency syscalls --json --live -- sh -c 'cat; exit 7'");
  EXPECT_EQ(outcome.status, 7);
  EXPECT_EQ(outcome.err, "hello\n");
  EXPECT_GT(Json::parse(outcome.out).at("count"), 0);
}

TEST_F(Live, TheRecordersErrorsComeThrough) {
  const Outcome usage = here("kreel latency syscalls --live -F 0 -- true");
  EXPECT_EQ(usage.status, 2);
  EXPECT_THAT(usage.err, HasSubstr("the frequency must be 1 or more"));
  const Outcome failure = here("kreel latency syscalls --live -o kept -- no-such-program");
  EXPECT_EQ(failure.status, 1);
  EXPECT_THAT(failure.err, HasSubstr("cannot run 'no-such-program'"));
  EXPECT_EQ(usage.out + failure.out, "");
  EXPECT_TRUE(std::filesystem::is_empty(folder.path()));
}

TEST_F(Live, AnOutputThatCannotBeWrittenIsRefusedBeforeAnythingIsRecorded) {
  for (const auto& [options, message] : {std::pair{"flame -o no/a.svg", "cannot write no/a.svg"},
                                         {"flame --output=.", "directory"},
                                         {"latency syscalls --heatmap no/a.svg", "cannot write no/a.svg"},
                                         {"report -o ./same --save same", "where the trace is saved"}}) {
    EXPECT_THAT(here(std::string("kreel ") + options + " --live -- touch ran").err, HasSubstr(message));
    EXPECT_TRUE(std::filesystem::is_empty(folder.path())) << options;
  }
}

TEST_F(Live, OptionsOfAnAnalysisChooseItsPreset) {
  const Outcome outcome = here("kreel flame --off-cpu --folded -o stacks --save kept --live -- sleep 0.1");
  EXPECT_THAT(read_file(folder / "stacks"), HasSubstr("nanosleep")) << outcome.err;
  EXPECT_THAT(kreel({"info", folder / "kept"}).out, HasSubstr("sched:sched_switch"));
}

TEST_F(Live, EventsAndEmptyIntervalsArriveWhileTheMachineIsQuiet) {
  Process events = start("kreel trace --live" + kCalls + "-- known_calls calls 7 await end");
  Process intervals =
      start("kreel-record" + kCalls + "-e syscalls:sys_exit_lseek -o - -- known_calls await end | kreel" +
            kPairs + "-i 100ms -");
  EXPECT_TRUE(eventually([&] { return lines(events.out()) == 7 && lines(intervals.out()) >= 3; }));
  write_file(folder / "end", "");
  EXPECT_EQ(events.wait().status, 0);
  EXPECT_EQ(intervals.wait().status, 0);
}

TEST_F(Live, CtrlCPrintsTheResultOfAFinishedTrace) {
  const std::string pipeline =
      "kreel-record -e 'syscalls:sys_e*_lseek' -o -" + stays + " | kreel" + kPairs + "-";
  for (const std::string& command : {"kreel" + kPairs + "--live" + stays, pipeline}) {
    std::filesystem::remove(folder / "called");
    Process process = start(command + " > result");
    // The analysis handles Ctrl-C from when it has read the trace's beginning.
    ASSERT_TRUE(appears("called"));
    const std::string group = std::to_string(process.pid());
    ASSERT_TRUE(eventually([&] {
      return shell("grep -q 'SigCgt.*[4-7c-f]..[37bf]$' /proc/$(pgrep -g " + group + " -x kreel)/status")
                 .status == 0;
    }));
    kill(-process.pid(), SIGINT);
    const std::string messages = process.wait().err;
    EXPECT_EQ(Json::parse(read_file(folder / "result")).at("count"), 7) << messages;
    EXPECT_THAT(messages, Not(HasSubstr("unfinished")));
    EXPECT_FALSE(any_runs());
  }
}

TEST_F(Live, ASignalForKreelAloneEndsTheRecorderAndItsCommandAndRemovesProbes) {
  Process process = start("exec kreel trace --live -e 'uprobe:known_call@\"" + workload_path("known_calls") +
                          "\"'" + stays);
  ASSERT_TRUE(eventually([&] { return lines(process.out()) == 7; })) << process.err();
  const std::string has_probe = "grep -q \"_$(cut -d' ' -f2 pids)[_/]\" /sys/kernel/tracing/uprobe_events";
  EXPECT_EQ(here(has_probe).status, 0);
  process.signal(SIGTERM);
  EXPECT_EQ(process.wait().status, 0);
  EXPECT_FALSE(any_runs());
  EXPECT_EQ(here(has_probe).status, 1);
}

TEST_F(Live, NothingOutlivesAKilledKreel) {
  Process process = start("exec kreel" + kPairs + "--live" + stays);
  ASSERT_TRUE(appears("called"));
  EXPECT_TRUE(any_runs());
  process.signal(SIGKILL);
  EXPECT_TRUE(eventually([&] { return !any_runs(); }));
}

TEST_F(Live, NothingOutlivesTheReaderOfTheOutputOrTheSelectedTime) {
  EXPECT_EQ(here("kreel" + kPairs + "-i 10ms --live" + stays + " | grep -m1 -q '\"count\":[1-9]'").err, "");
  EXPECT_FALSE(any_runs());
  EXPECT_EQ(here("kreel trace --to 1s --save kept --live" + kCalls + stays).status, 0);
  EXPECT_FALSE(any_runs());
  EXPECT_TRUE(kreel_json({"info", folder / "kept"}).at("complete"));
}

TEST_F(Live, OneLongCallLeavesOneSnapshot) {
  const Outcome outcome =
      here("kreel latency syscalls --than 400ms --snapshot --live -- sh -c 'sleep 0.5; true'");
  EXPECT_THAT(outcome.err, HasSubstr("outlier at"));
  const std::string files = here("ls -A").out;
  ASSERT_THAT(files, testing::MatchesRegex("snapshot-[0-9]{8}T[0-9.]{10}Z.kreel\n"));
  EXPECT_THAT(here("kreel latency syscalls --than 400ms --json " + files).out,
              HasSubstr("\"clock_nanosleep\",\"start_ns"));
}

TEST_F(Live, ASnapshotAndACutKeepChildrenThatWereForkedBeforeThem) {
  here(
      "kreel task-state -S --comm sleep --than 900ms --snapshot --before 0 --save whole --live -- sh -c '"
      "(echo early > /proc/self/comm; sleep 0.2; sleep 1; true); true'");
  const Json spans =
      kreel_json({"task-state", "-S", "--comm", "sleep", "--than", "900ms", folder / "whole"}).at("spans");
  ASSERT_FALSE(spans.empty());
  here("kreel cut --from " + spans[0].at("start_ns").dump() + "ns -o cut whole");
  for (const std::string part : {"snapshot-*", "cut"})
    EXPECT_THAT(here("kreel task-state --json " + part).out, HasSubstr("\"comm\":\"early")) << part;
}

TEST_F(Live, ARingAndAFlightSnapshotKeepChildrenThatWereForkedBeforeThem) {
  const std::string recorder = "kreel-record --preset sched -e syscalls:sys_enter_lseek --max-size 256K ";
  const std::string command =
      " -- sh -c 'echo $$ > pid; (echo early > /proc/self/comm; known_calls calls 600000; sleep 0.05; "
      "true); ";
  for (const std::string& line : {recorder + "-o trace.kreel" + command + "true'",
                                  recorder + "--flight -o trace.kreel" + command + "kill -USR2 $PPID'"}) {
    const Outcome outcome = here("rm -f *; " + line + "; kreel cut --pid $(cat pid) -o family trace*");
    ASSERT_EQ(outcome.status, 0) << outcome.err;
    ASSERT_THAT(here("kreel info trace*").out, HasSubstr("Overwritten")) << line;
    EXPECT_THAT(here("kreel task-state --json trace*").out, HasSubstr("\"comm\":\"early")) << line;
    EXPECT_THAT(here("kreel trace -e syscalls:sys_enter_lseek family | head").out, HasSubstr("known_calls"))
        << line;
  }
}

TEST_F(Live, AReportIsOfAllThatWasRecorded) {
  const Outcome outcome =
      here("kreel report -o page.html --live --preset syscalls --save kept -- known_calls calls 4321");
  ASSERT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_THAT(read_file(folder / "page.html"), HasSubstr("4,321"));
}

}  // namespace
}  // namespace kreel::test
