// The recorder in odd surroundings: closed streams, another recorder, a shifted clock, a stray signal.
#include <signal.h>
#include <unistd.h>

#include "recorder.h"

namespace kreel::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;
using testing::SizeIs;

TEST_F(Recorder, MessagesForClosedStreamsStayOutOfTheTrace) {
  const std::string start = "kreel-record --control none -e '" + kCalls + "' -o ";
  for (const char* closed : {"2>&-", ">&- 2>&-", "<&- 2>&-", "<&- >&- 2>&-"}) {
    EXPECT_EQ(shell(start + trace + " known_calls calls 3 " + closed).status, 0) << closed;
    EXPECT_EQ(kreel({"verify", trace}).status, 0) << closed;
  }
  EXPECT_THAT(shell(start + "- touch " + folder / "ran" + " >&-").err, HasSubstr("it is closed"));
  EXPECT_FALSE(exists(folder / "ran"));
}

TEST_F(Recorder, ATraceThatIsBeingWrittenIsNeverDeleted) {
  const auto first = start(Arguments{"-e", kCalls, "--"} +
                           workload({"calls", "7", "create", folder / "1", "await", folder / "never"}));
  const Arguments another{"-e", kCalls, "-o", trace, "--control", "none", "true"};
  EXPECT_EQ(kreel_record(another).status, 0);
  const Outcome refused = kreel_record(another);
  EXPECT_EQ(refused.status, 1);
  EXPECT_THAT(refused.err, HasSubstr("another recorder is writing to " + trace + ".old"));
  EXPECT_THAT(files("trace"), ElementsAre("trace.kreel", "trace.kreel.old"));

  await("1");
  EXPECT_EQ(ctl({"stop"}).status, 0);
  EXPECT_THAT(events("syscalls:*", trace + ".old"), SizeIs(7));
  EXPECT_EQ(kreel_record(another).status, 0);
}

TEST_F(Recorder, ATraceThatWasDeletedMeanwhileIsAFailure) {
  // A flush would notice the loss in time, and carry on in a new file. The first flush comes just after the
  // start whatever --flush says, so the test tries again if the deletion came before it.
  Outcome outcome;
  for (const char* end : {"first", "second", "third", "fourth"}) {
    const auto recording =
        start(Arguments{"-e", kCalls, "--flush", "10m", "--"} + workload({"await", folder / end}));
    ASSERT_EQ(unlink(trace.c_str()), 0);
    create(end);
    outcome = recording->wait();
    if (outcome.err.find("carrying on in a new file") == std::string::npos) break;
    ASSERT_EQ(unlink(trace.c_str()), 0);
  }
  EXPECT_EQ(outcome.status, 1) << outcome.err;
  EXPECT_THAT(outcome.err, HasSubstr("was deleted"));
}

TEST_F(Recorder, InATimeNamespaceEventsLieWithinTheTrace) {
  if (run({"unshare", "-Tf", "true"}).status != 0) GTEST_SKIP() << "needs time namespaces";
  for (const char* offset : {"--monotonic=1000", "--monotonic=-5"}) {
    const Outcome outcome = run(Arguments{"unshare", "-Tf", offset} +
                                recorder(Arguments{"-e", kCalls, "--"} + workload({"calls", "1"})));
    ASSERT_EQ(outcome.status, 0) << outcome.err;
    const Json time = events().at(0).at("time_ns");
    EXPECT_GT(time, 0) << offset;
    EXPECT_LT(time, info().at("duration_ns")) << offset;
  }
}

TEST_F(Recorder, TheWrongSignalForASnapshotCostsNoHistory) {
  const auto recording =
      start(Arguments{"-e", kCalls, "--flight", "--"} + workload({"await", folder / "never"}));
  recording->signal(SIGUSR1);
  EXPECT_EQ(ctl({"snapshot"}).status, 0);
  EXPECT_EQ(ctl({"stop"}).status, 0);
  EXPECT_THAT(recording->wait().err, HasSubstr("SIGUSR2 takes a snapshot"));
}

TEST_F(Recorder, ALimitThatAllowsNoThreadIsNamed) {
  const Outcome outcome =
      run(Arguments{"prlimit", "--stack=1073741824", "--as=536870912"} + recorder({"-e", kCalls, "true"}));
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.err, HasSubstr("cannot start a thread"));
}

TEST_F(Recorder, TheSummarySaysWhenTheFileLacksTheOldestEvents) {
  const Arguments ring{"-e", kCalls, "--max-size", "64K"};
  EXPECT_THAT(record(ring, {"calls", "10"}).err, Not(HasSubstr("newest")));
  EXPECT_THAT(record(ring, {"calls", "200000"}).err, HasSubstr("keeps only the newest"));
}

// At this period a virtual machine's timer is often late.
TEST_F(Recorder, TicksThatNeverFiredAreNotLossesButThoseOfAFullRingAre) {
  record({"-e", "cpu-clock//period=10000/"}, {"spin", "20"});
  EXPECT_GT(info().at("events"), 0);
  EXPECT_EQ(info().at("lost"), 0);

  const auto recording = start(Arguments{"-e", "cpu-clock", "-F", "5000", "-m", "1", "--"} +
                               workload({"await", folder / "go", "spin", "200", "create", folder / "1"}));
  recording->signal(SIGSTOP);
  ASSERT_TRUE(eventually([&] { return state_of(*recording) == 'T'; }));
  create("go");
  await("1");
  recording->signal(SIGCONT);
  recording->wait();
  EXPECT_GT(info().at("lost"), 0);
}

TEST_F(Recorder, TheHighestFrequencyIsTheKernels) {
  const std::string limit = "/proc/sys/kernel/perf_event_max_sample_rate";
  const uint64_t before = std::stoull(read_file(limit));
  EXPECT_THAT(record({"-e", "cpu-clock", "-F", "max"}, {}).err, Not(HasSubstr("the most that")));
  if (std::stoull(read_file(limit)) != before) GTEST_SKIP() << "the kernel lowered its limit meanwhile";
  EXPECT_THAT(info().dump(), HasSubstr("freq=" + std::to_string(before)));
}

}  // namespace
}  // namespace kreel::test
