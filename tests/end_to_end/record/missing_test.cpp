// Whatever the recorder misses is said while it happens, and is in the trace.
#include <csignal>

#include "recorder.h"

namespace kreel::test {
namespace {

using testing::HasSubstr;
using testing::Not;

bool has_said(const Process& process, const std::string& text) {
  return eventually([&] { return process.err().find(text) != std::string::npos; }, std::chrono::seconds(20));
}

struct Theft {
  std::string command;  // on $t, the trace
  std::string message;
  Arguments options;
};

class TakenOutput : public Recorder, public testing::WithParamInterface<Theft> {};

TEST_P(TakenOutput, IsNoticedAndTheRecordingGoesOnInANewFile) {
  Process program(workload({"await", folder / "first", "calls", "5", "await", folder / "second", "calls", "7",
                            "await", folder / "end"}));
  const auto recording = start(
      Arguments{"-e", kCalls, "--flush", "100ms", "-p", std::to_string(program.pid())} + GetParam().options);
  create("first");
  ASSERT_TRUE(eventually([&] { return events().size() == 5; }));
  ASSERT_EQ(shell("t=" + trace + "; " + GetParam().command).status, 0);
  ASSERT_TRUE(has_said(*recording, GetParam().message)) << recording->err();
  ASSERT_TRUE(eventually([&] { return status().value("outputs_replaced", 0) == 1; }));
  create("second");
  create("end");
  EXPECT_EQ(recording->wait().status, 0) << recording->err();

  EXPECT_EQ(events().size(), 7U);
  EXPECT_EQ(kreel({"verify", trace}).status, 0);
  EXPECT_FALSE(exists(trace + ".old"));
  if (!exists(trace + ".kept")) return;
  EXPECT_EQ(events("syscalls:*", trace + ".kept").size(), 5U);
  EXPECT_EQ(kreel({"verify", trace + ".kept"}).status, 0);
}

INSTANTIATE_TEST_SUITE_P(Ways, TakenOutput,
                         testing::Values(Theft{"rm $t", "was deleted"},
                                         Theft{"rm $t", "was deleted", {"--max-size", "1M"}},
                                         Theft{"mv $t $t.kept", "was moved"},
                                         Theft{"mv $t $t.kept", "was moved", {"--max-size", "1M"}},
                                         Theft{": >$t", "was emptied"}),
                         [](const auto& one) { return std::to_string(one.index); });

TEST_F(Recorder, AFolderOfTracesThatIsRemovedIsMadeAgain) {
  const std::string traces = folder / "traces";
  Process recording({program_path("kreel-record"), "--preset", "counters", "--control", "none",
                     "--output-dir", traces, "--ready-file", folder / "ready"});
  await("ready");
  ASSERT_EQ(run({"rm", "-r", traces}).status, 0);
  ASSERT_TRUE(eventually([&] { return shell("ls " + traces + "/kreel-000002-*").status == 0; },
                         std::chrono::seconds(20)))
      << recording.err();
  recording.signal(SIGTERM);
  EXPECT_EQ(recording.wait().status, 0);
  EXPECT_EQ(shell("kreel verify " + traces + "/*Z.kreel").status, 0);
}

TEST_F(Recorder, ADeletedTraceThatCannotBeMadeAgainEndsTheRecording) {
  ASSERT_EQ(run({"mkdir", folder / "gone"}).status, 0);
  trace = folder / "gone/trace.kreel";
  const auto recording = start({"--preset", "counters"});
  ASSERT_EQ(run({"rm", "-r", folder / "gone"}).status, 0);
  ASSERT_TRUE(has_said(*recording, "was deleted"));
  EXPECT_EQ(recording->wait().status, 1);
}

class Setuid : public Recorder {
 protected:
  void SetUp() override {
    Recorder::SetUp();
    if (IsSkipped()) return;
    ASSERT_EQ(
        shell("chmod 755 " + folder.path() + "; install -o nobody -m 4755 " + workload_path("known_calls") +
              " " + program + "; install -o nobody -m 4755 /usr/bin/id " + folder / "id")
            .status,
        0);
    if (run({folder / "id", "-u"}).out == "0\n")
      GTEST_SKIP() << "setuid has no effect in the temporary folder";
  }

  std::string program = folder / "privileged";
};

TEST_F(Setuid, ATaskThatTheKernelDetachesIsReported) {
  for (const Arguments& more : {Arguments{}, Arguments{"--preset", "sched"}}) {
    const Outcome outcome =
        run(recorder(more + Arguments{"-e", kCalls, "--", "sh", "-c", program + " calls 9; true"}));
    EXPECT_THAT(outcome.err, HasSubstr("stopped reporting 1 task"));
    ASSERT_FALSE(gaps("detached").is_null());
    EXPECT_EQ(gaps("detached").at("affected"), 1);
    EXPECT_THAT(kreel({"trace", trace}).err, HasSubstr("setuid"));
  }
}

TEST_F(Setuid, OnTheWholeMachineItMissesNothingAndIsNotTakenForDead) {
  const auto recording = start({"-a", "-e", kCalls});
  ASSERT_EQ(run({program, "spin", "300", "calls", "9"}).status, 0);
  recording->signal(SIGINT);
  EXPECT_THAT(recording->wait().err, Not(HasSubstr("stopped reporting")));
  EXPECT_EQ(events().size(), 9U);
  EXPECT_EQ(
      kreel({"sql", "--csv", trace, "select count(*) as n from task_exit where comm = 'privileged'"}).out,
      "n\n1\n");
}

TEST_F(Recorder, ShortProgramsAreNotTakenForDetached) {
  record({"-e", kCalls}, {"churn", "300", "100"});
  EXPECT_TRUE(gaps("detached").is_null());
}

TEST_F(Recorder, ALossIsInTheLogAndTheStatusWhileTheRecordingGoesOn) {
  Process program(workload(
      {"await", folder / "go", "calls", "100000", "create", folder / "done", "await", folder / "end"}));
  const auto recording = start({"-q", "-e", kCalls, "-m", "1", "-p", std::to_string(program.pid())});
  recording->signal(SIGSTOP);
  create("go");
  await("done");
  recording->signal(SIGCONT);
  EXPECT_TRUE(has_said(*recording, "events lost"));
  EXPECT_THAT(status().value("missing", ""), HasSubstr("events lost"));
}

}  // namespace
}  // namespace kreel::test
