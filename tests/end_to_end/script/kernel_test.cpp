// The examples in docs/, and --live, on this machine's kernel.
#include <signal.h>
#include <unistd.h>

#include "end_to_end/script/scripts.h"
#include "support/json.h"

namespace kreel::test {
namespace {

using testing::AllOf;
using testing::Contains;
using testing::Ge;
using testing::HasSubstr;
using testing::Le;
using testing::Pair;
using testing::StartsWith;

class ScriptsOnTheKernel : public Scripts {
 protected:
  void SetUp() override {
    if (geteuid() != 0) GTEST_SKIP() << "recording needs root";
  }

  // Runs an example live, and expects the same output from the trace that this leaves.
  std::string run_example(std::string_view name, Arguments options, const Arguments& live) const {
    Arguments words = options;
    words.insert(words.end(), {"--live", "--save", trace});
    words.insert(words.end(), live.begin(), live.end());
    const Outcome outcome = run_file(example(name), words);
    EXPECT_EQ(outcome.status, 0) << outcome.err;
    options.push_back(trace);
    EXPECT_EQ(run_file(example(name), options).out, outcome.out);
    return outcome.out;
  }

  std::string trace = folder / "trace.kreel";
  std::string known_calls = workload_path("known_calls");
};

TEST_F(ScriptsOnTheKernel, CountSystemCalls) {
  const std::string out = run_example("syscall_counts", {"--arg", "[lp][sr][ec][et][kl]"},
                                      {"--", known_calls, "calls", "1000", "name", "x", "thread", "234"});
  EXPECT_EQ(histogram_rows(out), (Rows{{"lseek", 1234}, {"prctl", 1}}));
}

TEST_F(ScriptsOnTheKernel, SumRunTime) {
  const std::string name = "spin-" + std::to_string(getpid());
  const std::string out = run_example("run_time", {}, {"-a", "--", known_calls, "name", name, "spin", "300"});
  // Time that a hypervisor takes counts here, and a stretch is left out if the kernel withholds one end.
  const int64_t recorded_us = kreel_json({"info", trace})["duration_ns"].get<int64_t>() / 1000;
  EXPECT_THAT(histogram_rows(out),
              Contains(Pair(StartsWith(name + "/"), AllOf(Ge(150000), Le(recorded_us)))));
}

TEST_F(ScriptsOnTheKernel, DrawWriteLatency) {
  EXPECT_THAT(run_example("write_latency", {},
                          {"--", "dd", "if=/dev/zero", "of=/dev/null", "count=1500", "status=none"}),
              StartsWith("1500 writes\n"));
  EXPECT_EQ(heat_map_total(read_file(folder / "heatmap.svg")), 1500);
}

TEST_F(ScriptsOnTheKernel, DrawAFlameGraphWhoseNamesMayComeLate) {
  const Outcome live = run_file(example("flame_graph"), {"--live", "--save", trace, "--no-debug-files", "--",
                                                         workload_path("three_to_one")});
  ASSERT_EQ(live.status, 0) << live.err;
  const std::string svg = read_file(folder / "flamegraph.svg");
  const int64_t three = flame_weight(svg, "spin_three_parts"), one = flame_weight(svg, "spin_one_part");
  EXPECT_EQ(flame_weight(svg, "all"), kreel_json({"info", trace})["events"]);
  EXPECT_NEAR(static_cast<double>(three) / static_cast<double>(three + one), 0.75, 0.1);

  ASSERT_EQ(run_file(example("flame_graph"), {"--no-debug-files", trace}).status, 0);
  EXPECT_EQ(flame_weight(read_file(folder / "flamegraph.svg"), "spin_three_parts"), three);
}

TEST_F(ScriptsOnTheKernel, SubscriptionsDecideWhatIsRecorded) {
  const Outcome outcome = run_script(R"(
    local all, early, with_stack = 0, 0, 0
    local event = "syscalls:sys_enter_lseek"
    perf.on(event, {filter = "fd == 777777"}, function(e) all = all + e.raw.offset end)
    perf.on(event .. ", no_such_system:*", {filter = "fd == 777777 && offset < 10", callchain_u = 1}, function(e)
      early = early + 1
      if e.callchain:find("^[^\n]+\n") then with_stack = with_stack + 1 end
    end)
    shark.on_end(function() print(all, early, with_stack) end))",
                                     {"--live", "--save", trace, "--", known_calls, "calls", "100"});
  EXPECT_EQ(outcome.out, "4950ULL\t10\t10\n") << outcome.err;
  EXPECT_THAT(outcome.err, Not(HasSubstr("only part")));
  EXPECT_EQ(kreel_json({"info", trace})["events"], 110);
}

TEST_F(ScriptsOnTheKernel, ALiveTargetIsFollowedUntilCtrlC) {
  Process workload({known_calls, "await", folder / "go", "calls", "50", "await", folder / "never"});
  const std::string script = save(R"(
    local count = 0
    perf.on("syscalls:sys_enter_lseek", {target_pid = arg[1], mmap_pages = 16}, function(e) count = count + 1 end)
    set_interval(function() print("seen " .. count) end, 50)
    shark.on_end(function() print("in all " .. count) end))");
  Process live({program_path("kreel"), "script", script, "--arg", std::to_string(workload.pid()), "--live",
                "--save", trace});
  ASSERT_TRUE(eventually([&] { return live.out().starts_with("seen 0\n"); })) << live.err();
  write_file(folder / "go", "");
  ASSERT_TRUE(eventually([&] { return live.out().ends_with("seen 50\n"); })) << live.err();
  live.signal(SIGINT);

  const Outcome outcome = live.wait();
  EXPECT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_THAT(outcome.out, testing::EndsWith("in all 50\n"));
  EXPECT_EQ(kreel_json({"info", trace})["events"], 50);
}

TEST_F(ScriptsOnTheKernel, ExitAndErrorsEndALiveRecording) {
  const Arguments forever{"--live", "--", known_calls, "await", folder / "never"};
  const std::string subscribe = "perf.on('syscalls:sys_enter_lseek', print);";
  EXPECT_EQ(run_script(subscribe + "set_timeout(function() os.exit(5) end, 10)", forever).status, 5);
  EXPECT_THAT(failure(subscribe + "set_timeout(function() error('no') end, 10)", forever),
              HasSubstr("test.lua:1: no"));
}

}  // namespace
}  // namespace kreel::test
