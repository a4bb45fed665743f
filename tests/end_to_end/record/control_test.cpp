// Steering a running recorder, and the flight recorder.
#include <signal.h>
#include <sys/stat.h>

#include "format/recording/control/socket.h"
#include "recorder.h"

namespace kreel::test {
namespace {

using testing::HasSubstr;
using testing::IsEmpty;
using testing::SizeIs;

std::string line_of(const Outcome& outcome) {
  EXPECT_EQ(outcome.status, 0) << outcome.err;
  return outcome.out.substr(0, outcome.out.find('\n'));
}

TEST_F(Recorder, PausesAndMarksAreInTheTrace) {
  const auto recording = start(Arguments{"-e", kCalls, "--"} +
                               workload({"calls", "1", "create", folder / "1", "await", folder / "paused",
                                         "calls", "20", "create", folder / "2", "await", folder / "resumed",
                                         "calls", "300", "create", folder / "3", "await", folder / "never"}));
  await("1");
  EXPECT_EQ(ctl({"pause"}).status, 0);
  EXPECT_EQ(status().at("state"), "paused");
  create("paused");
  await("2");
  EXPECT_EQ(ctl({"mark", "deploy \"two\"\nbegins"}).status, 0);
  EXPECT_EQ(ctl({"resume"}).status, 0);
  create("resumed");
  await("3");
  EXPECT_THAT(ctl({"snapshot"}).err, HasSubstr("need --flight"));
  EXPECT_EQ(Json::parse(ctl({"stop", "--json"}).out).at("events"), 301);

  // The answer to `stop` comes only when the file is whole.
  EXPECT_EQ(info().at("complete"), true);
  const Json mark = events("kreel:mark").at(0), pause = gaps("paused");
  EXPECT_EQ(mark.at("fields").at("text"), "deploy \"two\"\nbegins");
  EXPECT_LT(pause.at("start_ns"), mark.at("time_ns"));
  EXPECT_GT(pause.at("end_ns"), mark.at("time_ns"));
  EXPECT_EQ(recording->wait().status, 0);
  EXPECT_THAT(files("socket"), IsEmpty());
}

TEST_F(Recorder, TheSocketIsItsOwnersAloneAndOutlastsBadClients) {
  const auto recording = start(Arguments{"-e", kCalls, "--"} + workload({"await", folder / "never"}));
  struct stat socket{};
  stat((folder / "socket").c_str(), &socket);
  EXPECT_EQ(socket.st_mode & 0777, 0600U);
  const UniqueFd silent = try_connect(folder / "socket"), confused = try_connect(folder / "socket");
  write_all(confused.get(), as_byte_span("hello"), "socket");
  EXPECT_EQ(status().at("pid"), recording->pid());
  EXPECT_EQ(ctl({"mark", std::string(2000, 'x')}).status, 2);
  EXPECT_THAT(ctl({"pose"}).err, HasSubstr("pause"));

  const Outcome second = run(recorder({"-e", kCalls, "true"}));
  EXPECT_THAT(second.err, HasSubstr("cannot make the control socket"));
  EXPECT_EQ(ctl({"stop"}).status, 0);
}

TEST_F(Recorder, CtlFindsTheOnlyRecorderAndAsksWhichOfSeveral) {
  const Arguments here{"env", "KREEL_CONTROL_DIR=" + folder / "run"};
  const auto ask = [&](const Arguments& more) {
    return run(here + Arguments{program_path("kreel"), "ctl"} + more);
  };
  const auto launch = [&](const std::string& name) {
    auto process =
        std::make_unique<Process>(here +
                                  Arguments{program_path("kreel-record"), "-e", kCalls, "-o", folder / name,
                                            "--ready-file", folder / name + ".ready", "--"} +
                                  workload({"await", folder / "end"}));
    await(name + ".ready");
    return process;
  };
  EXPECT_THAT(ask({"status"}).err, HasSubstr("found no running recorder"));
  const auto first = launch("first");
  EXPECT_THAT(ask({"status"}).out, HasSubstr(folder / "first"));
  const auto second = launch("second");
  EXPECT_THAT(ask({"status"}).err, HasSubstr("several recorders"));
  EXPECT_THAT(ask({"status", "--pid", std::to_string(second->pid())}).out, HasSubstr(folder / "second"));
  first->signal(SIGKILL);
  first->wait();
  EXPECT_THAT(ask({"status"}).out, HasSubstr(folder / "second"));
  create("end");
  second->wait();
  launch("third")->wait();
  EXPECT_EQ(run({"ls", folder / "run"}).out, "");
}

TEST_F(Recorder, ATerminalShowsAStatusLine) {
  Process target(workload({"await", folder / "never"}));
  const Outcome outcome = shell("TERM=xterm script -qec \"kreel-record -e cpu-clock -d 10ms -o " + trace +
                                " -p " + std::to_string(target.pid()) + "\" /dev/null");
  EXPECT_THAT(outcome.out, HasSubstr(" 0 lost, "));
  EXPECT_THAT(outcome.out, testing::ContainsRegex("recording: [0-9,]+ events?, [0-9,]+/s"));
}

TEST_F(Recorder, InFlightNothingIsWrittenUntilASnapshotAndRecordingGoesOn) {
  const auto recording = start(Arguments{"-e", kCalls, "--flight", "--snapshot-interval", "0", "--"} +
                               workload({"calls", "10", "create", folder / "1", "await", folder / "more",
                                         "calls", "5", "create", folder / "2", "await", folder / "end"}));
  await("1");
  EXPECT_GT(status().at("history_ns"), 0);
  EXPECT_THAT(files("trace"), IsEmpty());
  const std::string first = line_of(ctl({"snapshot"}));
  EXPECT_THAT(first, testing::ContainsRegex("/trace-20[0-9]{6}T[0-9]{6}\\.[0-9]{3}Z\\.kreel$"));
  EXPECT_THAT(events("syscalls:*", first), SizeIs(10));
  EXPECT_EQ(kreel_json({"info", first}).at("complete"), true);
  create("more");
  await("2");
  recording->signal(SIGUSR2);
  ASSERT_TRUE(eventually([&] { return status().at("snapshots") == 2; }));
  create("end");
  EXPECT_EQ(recording->wait().status, 0);
  ASSERT_THAT(files("trace"), SizeIs(2));
  EXPECT_THAT(events("syscalls:*", folder / files("trace").back()), SizeIs(15));
}

TEST_F(Recorder, ATriggerSavesItsAftermathAndIsNotRecordedTwice) {
  const auto recording =
      start(Arguments{"-e", "syscalls:sys_enter_lseek", "--snapshot-on",
                      "syscalls:sys_enter_lseek/offset==12/", "--after", "1h", "--"} +
            workload({"calls", "10", "create", folder / "1", "await", folder / "go", "calls", "5", "create",
                      folder / "2", "await", folder / "more", "calls", "5"}));
  await("1");
  create("go");
  await("2");
  ASSERT_TRUE(eventually([&] { return status().at("events") == 15; }));
  EXPECT_THAT(files("trace"), IsEmpty());
  create("more");
  EXPECT_EQ(recording->wait().status, 0);
  ASSERT_THAT(files("trace"), SizeIs(1));
  trace = folder / files("trace").front();
  ASSERT_THAT(events(), SizeIs(20));
  EXPECT_EQ(events("kreel:mark").at(0).at("time_ns"), events().at(12).at("time_ns"));
}

TEST_F(Recorder, ASnapshotWaitsForItsAftermath) {
  const auto recording =
      start(Arguments{"--snapshot-on", kCalls, "-e", "cpu-clock", "--after", "300ms", "--"} +
            workload({"calls", "1", "await", folder / "end"}));
  ASSERT_TRUE(eventually([&] { return status().at("snapshots") == 1; }));
  create("end");
  recording->wait();
  trace = folder / files("trace").at(0);
  EXPECT_GE(info().at("duration_ns").get<int64_t>() - events().at(0).at("time_ns").get<int64_t>(),
            300'000'000);
}

TEST_F(Recorder, SnapshotsAreLimitedInRateAndNumber) {
  for (const auto& [interval, most, limit] :
       {std::tuple("1h", "9", "--snapshot-interval"), {"0", "1", "--max-snapshots"}}) {
    const auto recording = start(
        Arguments{"-e", kCalls, "--flight", "--snapshot-interval", interval, "--max-snapshots", most, "--"} +
        workload({"await", folder / "never"}));
    EXPECT_EQ(ctl({"snapshot"}).status, 0);
    const Outcome refused = ctl({"snapshot"});
    EXPECT_EQ(refused.status, 1);
    EXPECT_THAT(refused.err, HasSubstr(limit));
    EXPECT_EQ(Json::parse(ctl({"stop", "--json"}).out).at("snapshots_refused"), 1);
    recording->wait();
  }
  EXPECT_THAT(files("trace"), SizeIs(2));
}

TEST_F(Recorder, AHistoryThatHasWrappedKeepsTheNewestEventsWhole) {
  const auto recording = start(Arguments{"-g", "-e", kCalls, "--flight", "--max-size", "256K", "--"} +
                               workload({"busy", folder / "enough", "await", folder / "go", "name", "last",
                                         "calls", "1", "create", folder / "done", "await", folder / "end"}));
  ASSERT_TRUE(eventually([&] { return status().at("events") > 600'000; }));
  create("enough");
  ASSERT_TRUE(eventually([&] { return status().at("events_per_second") == 0; }));
  create("go");
  await("done");
  trace = line_of(ctl({"snapshot"}));
  create("end");
  recording->wait();
  EXPECT_LE(read_file(trace).size(), 256U << 10);
  EXPECT_GT(info().at("dropped_ns"), 0);
  const std::vector<Json> last = events("syscalls:sys_enter_lseek/COMM==\"last\"/");
  ASSERT_THAT(last, SizeIs(1));
  EXPECT_THAT(last[0].at("stack"), testing::Not(IsEmpty()));
}

TEST_F(Recorder, AFailedSnapshotIsReportedAndRecordingGoesOn) {
  ASSERT_EQ(mkdir((folder / "out").c_str(), 0700), 0);
  const auto recording = start(
      Arguments{"-e", kCalls, "--flight", "--snapshot-interval", "0", "-o", folder / "out/a.kreel", "--"} +
      workload({"calls", "3", "create", folder / "done", "await", folder / "end"}));
  await("done");
  ASSERT_EQ(rmdir((folder / "out").c_str()), 0);
  EXPECT_THAT(ctl({"snapshot"}).err, HasSubstr("the snapshot failed"));
  ASSERT_EQ(mkdir((folder / "out").c_str(), 0700), 0);
  EXPECT_THAT(events("syscalls:*", line_of(ctl({"snapshot"}))), SizeIs(3));
  create("end");
  EXPECT_EQ(recording->wait().status, 1);
}

}  // namespace
}  // namespace kreel::test
