#include <signal.h>

#include <sstream>

#include "recorder.h"

namespace kreel::test {
namespace {

using testing::Contains;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;

constexpr int64_t kMillisecond = 1'000'000;

// The CPUs could pay for anything, but the ring file has room for only a moment of the level `full`. So the
// level that follows does not depend on this machine's speed.
const Arguments kShortOfRoom{"--max-overhead", "100", "--max-size", "4M", "--min-history", "1000h"};

class Budget : public Recorder {
 protected:
  bool reaches(std::string_view level) const {
    // Each question starts a program, so asking all the time would be a load of its own.
    return eventually([&] {
      usleep(300'000);
      return status().at("level") == level;
    });
  }
  static bool has_long_waits() {
    return kreel_record({"--doctor"}).out.find("yes  long waits") != std::string::npos;
  }
  // Runs planted_waits at this level, and returns the nanoseconds that each task measured.
  std::map<std::string, int64_t> plant_waits(const Arguments& options, std::string_view level) const {
    const auto recording = start(kShortOfRoom + options);
    {
      const Process load({workload_path("ping_pong")});
      EXPECT_TRUE(reaches(level));
    }
    const Outcome planted = run({workload_path("planted_waits")});
    EXPECT_EQ(planted.status, 0) << planted.err;
    // The sampler learns that the last wait has ended in its next round.
    usleep(300'000);
    EXPECT_EQ(ctl({"stop"}).status, 0);
    std::map<std::string, int64_t> truth;
    std::istringstream lines(planted.out);
    for (std::string name; lines >> name;) lines >> truth[name];
    return truth;
  }
  Json longest_sleep(const std::string& comm, const std::string& path) const {
    return kreel_json({"task-state", "--comm", comm, "--than", "50ms", path}).at("spans").at(0);
  }
  Json longest_cpu_wait() const {
    return kreel_json({"latency", "runqueue", "--comm", "starved", "--than", "50ms", trace})
        .at("outliers")
        .at(0);
  }
};

std::vector<std::string> warning_codes(const Json& report) { return report.at("warning_codes"); }

TEST_F(Budget, AFloorThatCostsMoreGetsAWarning) {
  EXPECT_THAT(start({"--max-overhead", "0.01", "-d", "22s"})->wait().err,
              HasSubstr("more than the budget of 0.01%"));
}

TEST_F(Budget, ABusyMachineDropsToTheFloorAndIsNeitherIdleNorIllInTheTrace) {
  const auto recording = start({"--max-overhead", "0.5"});
  {
    const Process load({workload_path("ping_pong")});
    ASSERT_TRUE(reaches("floor"));
    EXPECT_EQ(status().at("max_overhead_percent"), 0.5);
    EXPECT_GT(status().at("overhead_percent"), 0);
    sleep(3);
  }
  ctl({"stop"});
  EXPECT_THAT(recording->wait().err,
              testing::ContainsRegex("estimated overhead [0-9.]+% of .*level full for .*floor for"));
  EXPECT_GE(info().at("level_times").at("floor_ns"), 3000 * kMillisecond);
  EXPECT_GT(info().at("overhead_percent"), 0);
  EXPECT_EQ(info().at("lost"), 0);

  const Json states = kreel_json({"task-state", "--comm", "ping_pong", trace});
  int64_t running = 0;
  for (const Json& task : states.at("tasks")) running += task.at("running_ns").get<int64_t>();
  // It shares its CPU with whatever else runs here.
  EXPECT_GT(running, 500 * kMillisecond);
  EXPECT_EQ(states.at("accuracy").at("tasks.running_ns"), "estimate");
  EXPECT_EQ(states.at("accuracy").at("tasks.runnable_ns"), "lower-bound");
  EXPECT_THAT(warning_codes(states), Contains("less-detail"));
  EXPECT_THAT(warning_codes(kreel_json({"profile", trace})), Not(Contains("less-detail")));
  EXPECT_THAT(kreel_json({"diagnose", "--comm", "ping_pong", trace}).at("findings"), IsEmpty());
  for (const char* format : {"perfetto", "pprof", "csv"})
    EXPECT_EQ(kreel({"export", "--format", format, "-o", folder / format, trace}).status, 0) << format;
}

TEST_F(Budget, AStormOfNewProgramsIsAGapAndAProgramThatStartsInItGetsItsName) {
  const auto recording = start({"--max-overhead", "0.5"});
  const Process storm({"sh", "-c", "while :; do /bin/true; done"});
  const auto shows = [&](const Arguments& command, std::string_view text) {
    return eventually([&] {
      usleep(500'000);
      return kreel(command + Arguments{trace}).out.find(text) != std::string::npos;
    });
  };
  ASSERT_TRUE(shows({"info"}, "side-band"));
  const Process late({workload_path("ping_pong")});
  EXPECT_TRUE(shows({"trace", "-e", "cpu-clock", "--comm", "ping_pong"}, "cpu-clock:"));
}

TEST_F(Budget, TheFullLevelReturnsAfterTheLoadAndItsEventsPairAgain) {
  const auto recording = start({"--max-overhead", "5"});
  {
    const Process load({workload_path("ping_pong")});
    ASSERT_TRUE(eventually([&] { return status().at("level") != "full"; }));
  }
  ASSERT_TRUE(reaches("full"));
  usleep(500'000);
  const Outcome planted = run({workload_path("planted_waits")});
  ctl({"stop"});
  const Json sleep = longest_sleep("sleeper", trace);
  EXPECT_NEAR(sleep.at("duration_ns"), std::stod(planted.out.substr(planted.out.find(' '))),
              50 * kMillisecond);
  EXPECT_EQ(sleep.at("waker_comm"), "waker");
  EXPECT_EQ(sleep.at("cut_by_gap"), false);
}

TEST_F(Budget, LongWaitsAreExactAndHaveBothStacksAndTheWaker) {
  if (!has_long_waits()) GTEST_SKIP() << "the BPF programs for long waits cannot run here";
  const auto truth = plant_waits({}, "long-waits");
  const auto expect_wait = [&](const Json& wait, const std::string& waker, const char* function) {
    const int64_t measured = truth.at(wait.at("comm"));
    // The task's own figure also includes its wait for a CPU afterwards.
    EXPECT_LE(wait.at("duration_ns"), measured);
    EXPECT_GE(wait.at("duration_ns"), 280 * kMillisecond);
    EXPECT_THAT(wait.at("stack"),
                Contains(testing::ResultOf([](const Json& name) { return name.get<std::string>(); },
                                           HasSubstr(function))));
    EXPECT_EQ(wait.at("waker_comm"), waker);
    EXPECT_THAT(wait.at("waker_stack"), Contains("try_to_wake_up"));
  };
  expect_wait(longest_sleep("sleeper", trace), "waker", "pipe_read");
  expect_wait(longest_sleep("blocked", trace), "vforked", "clone");
  expect_wait(longest_cpu_wait(), "hog", "pipe_read");
  EXPECT_EQ(longest_sleep("blocked", trace).at("state"), "D");
  EXPECT_EQ(longest_sleep("waker", trace).at("waker_kind"), "interrupt");

  // A cut that ends inside a wait keeps the part before its end.
  const int64_t start = longest_sleep("blocked", trace).at("start_ns");
  const std::string cut = folder / "cut.kreel";
  ASSERT_EQ(
      kreel({"cut", "--to", std::to_string(start + 200 * kMillisecond) + "ns", "-o", cut, trace}).status, 0);
  EXPECT_NEAR(longest_sleep("blocked", cut).at("duration_ns"), 200 * kMillisecond, kMillisecond);
}

TEST_F(Budget, WithoutBpfTheFloorFindsTheSameWaitsAsLowerBounds) {
  const auto truth = plant_waits({"--no-bpf"}, "floor");
  for (const Json& wait :
       {longest_sleep("sleeper", trace), longest_sleep("blocked", trace), longest_cpu_wait()}) {
    EXPECT_LE(wait.at("duration_ns"), truth.at(wait.at("comm"))) << wait;
    EXPECT_THAT(wait.at("stack"), Not(IsEmpty())) << wait;
    EXPECT_TRUE(wait.value("cut_by_gap", false) || wait.value("lower_bound", false)) << wait;
  }
  // This task slept for 300 ms and then waited for a CPU, which must not count as sleep.
  EXPECT_LT(longest_sleep("starved", trace).at("duration_ns"), 400 * kMillisecond);
}

// A shell keeps starting short tasks. They make the recorder wake less often for new tasks, and they compete
// with the waiting tasks for a place in the sampler.
TEST_F(Budget, TheFloorOfABusyMachineFindsTheFirstWaitsOfNewTasks) {
  constexpr size_t kRuns = 8, kSleeps = 2 * kRuns;
  const Process load({workload_path("ping_pong")});
  const auto recording = start({"--no-bpf"});
  ASSERT_TRUE(reaches("floor"));
  const Process others({"sh", "-c", "while sleep 0.15; do for _ in 1 2 3 4 5 6 7 8; do (:); done; done"});
  for (size_t i = 0; i < kRuns; ++i) ASSERT_EQ(run({workload_path("planted_waits")}).status, 0);
  ASSERT_EQ(ctl({"stop"}).status, 0);
  if (kreel({"info", trace}).out.find("side-band") != std::string::npos)
    GTEST_SKIP() << "this machine is too slow to record new tasks within the budget";
  // A sleep is missed if the recorder itself waits for a CPU just then.
  const Json states = kreel_json({"task-state", "--comm", "sleeper,blocked", "--than", "50ms", trace});
  EXPECT_GE(states.at("spans").size(), kSleeps - 2);
}

TEST_F(Budget, NamedEventsStayCompleteUnlessTheOptionIsGivenAndThenEachMissingOneIsInAGap) {
  constexpr int64_t kCount = 400'000;
  const Arguments calls{"-e", "syscalls:sys_enter_splice", "--", workload_path("numbered_calls")};
  ASSERT_EQ(run(recorder(Arguments{"--preset", "default"} + calls + Arguments{std::to_string(kCount), "400"}))
                .status,
            0);
  EXPECT_EQ(info().at("event_counts").at("syscalls:sys_enter_splice"), kCount);

  // This takes over 12 seconds, by when the first window no longer counts against the budget.
  ASSERT_EQ(run(recorder(Arguments{"--max-overhead", "1"} + calls + Arguments{"1200000", "100"})).status, 0);
  EXPECT_LT(info().at("events"), 1'200'000);
  EXPECT_EQ(info().at("lost"), 0);
  const auto count = [&](const std::string& query) {
    return kreel_json_lines({"sql", trace, query}).at(0).at("rows").at(0).at("n");
  };
  const std::string holes =
      "WITH steps AS (SELECT len - lag(len) OVER w AS step, lag(time_ns) OVER w AS after, time_ns AS before "
      "FROM \"syscalls:sys_enter_splice\" WINDOW w AS (ORDER BY len)) SELECT count(*) AS n FROM steps WHERE "
      "step > 1";
  EXPECT_GT(count(holes), 0);
  EXPECT_EQ(count(holes + " AND NOT EXISTS (SELECT 1 FROM gaps WHERE reason = 'thinned' AND start_ns <= "
                          "before AND end_ns >= after)"),
            0);
  EXPECT_EQ(kreel_json({"top", trace}).at("accuracy").empty(), false);
}

TEST_F(Budget, WithoutALimitTheDefaultPresetRecordsEverySwitchOfABusyMachine) {
  const Process load({workload_path("ping_pong")});
  ASSERT_EQ(run(recorder({"--max-overhead", "none", "-d", "1500ms"})).status, 0);
  EXPECT_EQ(gaps("floor"), nullptr);
  EXPECT_EQ(gaps("long-waits"), nullptr);
  EXPECT_EQ(info().at("max_overhead_percent"), nullptr);
  EXPECT_GT(info().at("overhead_percent"), 1);
}

TEST_F(Budget, NoProgramStaysLoadedAfterAKillAndTheTraceCanBeRead) {
  if (!has_long_waits()) GTEST_SKIP() << "the BPF programs for long waits cannot run here";
  const auto is_loaded = [] {
    return shell("grep -q 'bpf_prog_.*_kreel_switch' /proc/kallsyms").status == 0;
  };
  const auto recording = start({});
  if (!is_loaded()) GTEST_SKIP() << "this kernel does not list BPF programs in /proc/kallsyms";
  sleep(2);
  recording->signal(SIGKILL);
  recording->wait();
  EXPECT_TRUE(eventually([&] { return !is_loaded(); }));
  EXPECT_GT(info().at("events"), 0);
}

TEST_F(Budget, WithoutTheRightsForBpfItSaysSoAndRecords) {
  const Outcome outcome =
      run(Arguments{"setpriv", "--bounding-set=-bpf,-sys_admin"} + recorder({"-d", "200ms"}));
  ASSERT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_THAT(outcome.err, HasSubstr("waits will only be sampled"));
  EXPECT_GT(info().at("events"), 0);
}

TEST_F(Budget, APercentageIsTakenAsPeopleTypeItOrRefusedWithTheReason) {
  for (const char* text : {"2.5", "2.5%", " 2.5 %", "2.50"}) {
    ASSERT_EQ(run(recorder({"--max-overhead", text, "-e", kCalls, "true"})).status, 0) << text;
    EXPECT_EQ(info().at("max_overhead_percent"), 2.5) << text;
  }
  for (const char* text : {"2,5", "-1", "101", "0", "", "nan"}) {
    const Outcome outcome = run(recorder({"--max-overhead", text, "true"}));
    EXPECT_EQ(outcome.status, 2) << text;
    EXPECT_THAT(outcome.err, testing::ContainsRegex("not a percentage|above 0|needs a value")) << text;
  }
}

TEST_F(Budget, TitlesAreStoredOnlyOnRequestAndRedacted) {
  const Arguments command{
      "--", "bash", "-c",
      "exec -a 'db: private writer' " + workload_path("known_calls") + " calls 3 spin 900"};
  const auto titles = [](const std::string& path) {
    return kreel({"sql", "--csv", path, "SELECT title FROM tasks WHERE comm = 'known_calls'"}).out;
  };
  ASSERT_EQ(run(recorder(Arguments{"--preset", "sched"} + command)).status, 0);
  EXPECT_THAT(titles(trace), Not(HasSubstr("private")));
  ASSERT_EQ(run(recorder(Arguments{"--preset", "sched,profile", "--titles"} + command)).status, 0);
  EXPECT_THAT(titles(trace), HasSubstr("db: private writer calls 3"));
  EXPECT_THAT(kreel({"task-state", trace}).out, HasSubstr("db: private writer"));
  EXPECT_THAT(kreel({"flame", "--folded", "--by", "task", trace}).out, HasSubstr("db: private writer"));
  EXPECT_THAT(kreel({"info", "--privacy", trace}).out, HasSubstr("process titles"));
  ASSERT_EQ(kreel({"redact", "-o", folder / "redacted.kreel", trace}).status, 0);
  EXPECT_THAT(titles(folder / "redacted.kreel"), Not(HasSubstr("private")));
}

}  // namespace
}  // namespace kreel::test
