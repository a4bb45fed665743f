// The recorder's file at its size bound, on a disk that fills, and when the recorder is killed.
#include <fmt/core.h>
#include <gmock/gmock.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <atomic>
#include <csignal>
#include <random>
#include <thread>

#include "format/base/units.h"
#include "support/json.h"
#include "support/numbered_events.h"

namespace kreel::test {
namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;
using testing::HasSubstr;

constexpr const char* kEvent = "syscalls:sys_enter_splice";

class FileBounds : public testing::Test {
 protected:
  void SetUp() override {
    if (geteuid() != 0) GTEST_SKIP() << "recording needs root";
  }

  // A command that records numbered calls until it is stopped, with a probe that must not outlive it.
  std::string record(const std::string& options) const {
    write_file(program, read_file(workload_path("numbered_calls")));
    chmod(program.c_str(), 0700);
    return "kreel-record -e " + std::string(kEvent) + " -e 'uprobe:main@\"" + program + "\"' " + options +
           " -- " + program + " 3000000 100";
  }

  // With `$disk` a tmpfs of 512K, whose file t.kreel is then copied to `trace`.
  Outcome on_small_disk(const std::string& command) const {
    write_file(folder / "script", "disk=" + (folder / "disk") + "; mkdir -p $disk\n" +
                                      "mount -t tmpfs -o size=512k tmpfs $disk || exit 99\n" + command +
                                      "\nstatus=$?; cp $disk/t.kreel " + trace +
                                      "; stat -fc '%a %S' $disk; exit $status");
    return shell("unshare --mount bash " + (folder / "script"));
  }

  NumberedEvents expect_error_and_trace(const Outcome& outcome, const std::string& message) const {
    EXPECT_EQ(outcome.status, 1);
    EXPECT_THAT(outcome.err, HasSubstr(message));
    EXPECT_THAT(read_file("/sys/kernel/tracing/uprobe_events"), testing::Not(HasSubstr(program)));
    NumberedEvents held = read_numbered_events(trace, "len");
    EXPECT_LE(held.missing, held.lost);
    EXPECT_EQ(held.status.damage_count, 0U);
    // Each event has 32 bytes of noise, so this is half of the least room that a test gives.
    EXPECT_GT(held.count, (128U << 10) / 32);
    return held;
  }

  TempDir folder;
  std::string trace = folder / "t.kreel";
  std::string program = folder / "calls";
};

TEST_F(FileBounds, ARingIsNeverLargerThanItsSizeAndEndsWithTheLastEventWhole) {
  std::atomic<off_t> largest = 0;
  std::jthread watcher([&](const std::stop_token& stop) {
    for (struct stat status{}; !stop.stop_requested(); std::this_thread::sleep_for(200us)) {
      if (stat(trace.c_str(), &status) == 0) largest = std::max(largest.load(), status.st_size);
    }
  });
  // Both tasks have long exited when the trace is read.
  const Outcome outcome =
      shell("kreel-record -g --max-size 1M -e sched:sched_process_exit -e " + std::string(kEvent) + " -o " +
            trace + " -- sh -c 'numbered_calls 800000 300 early; exec numbered_calls 1 1 last-one'");
  watcher = {};
  ASSERT_EQ(outcome.status, 0) << outcome.err;
  const size_t end = outcome.err.find(" events, ");
  std::string recorded = outcome.err.substr(0, end).substr(outcome.err.rfind(' ', end - 1) + 1);
  std::erase(recorded, ',');
  const uint64_t wraps = std::stoull(recorded) * 32 >> 20;
  std::printf("wraps: at least %lu, largest size: %ld\n", wraps, largest.load());
  EXPECT_GE(wraps, 20U);
  EXPECT_THAT(largest.load(), testing::AllOf(testing::Le(1 << 20), testing::Gt(900 << 10)));

  const Json info = kreel_json({"info", trace});
  EXPECT_EQ(info["complete"], true);
  EXPECT_GT(info["events"], (1 << 20) / 2 / 32);
  const auto event = [&](const std::string& name, const std::string& line) {
    return Json::parse(
        shell("kreel trace --json -e " + name + " " + trace + " | grep '\"comm\"' | sed -n '" + line + "p'")
            .out);
  };
  EXPECT_EQ(event(kEvent, "1")["comm"], "early");
  const Json last_call = event(kEvent, "$"), last = event("sched:sched_process_exit", "$");
  EXPECT_EQ(last_call["comm"], "last-one");
  EXPECT_THAT(last_call["stack"].dump(), HasSubstr("\"main\""));
  EXPECT_EQ(last["comm"], "last-one");
  EXPECT_THAT(last["stack"].dump(), HasSubstr("\"do_exit\""));
}

TEST_F(FileBounds, StoppingWhenFullFinishesTheTraceWithinTheSizeInAFileOrAPipe) {
  const std::string bound = "--max-size 256K --when-full stop -o ";
  for (const std::string& command : {record(bound + trace), record(bound + "-") + " | cat >" + trace}) {
    const Outcome outcome = shell(command);
    EXPECT_EQ(outcome.status, 0);
    EXPECT_THAT(outcome.err, HasSubstr("reached --max-size"));
    EXPECT_LE(read_file(trace).size(), 256U << 10);
    const NumberedEvents held = read_numbered_events(trace, "len");
    EXPECT_TRUE(held.status.complete);
    EXPECT_LE(held.missing, held.lost);
    EXPECT_GT(held.count, (128U << 10) / 32);
  }
}

TEST_F(FileBounds, EveryEventThatFindsNoRoomIsCountedAsLost) {
  const Outcome outcome =
      shell("kreel-record -e " + std::string(kEvent) + " --max-size 256K --when-full stop -o " + trace +
            " -- sh -c 'numbered_calls 10000 10000 & numbered_calls 10000 10000; wait'");
  ASSERT_EQ(outcome.status, 0) << outcome.err;
  const Json info = kreel_json({"info", trace});
  EXPECT_EQ(info.at("gaps").at(0).at("reason"), "no-room");
  EXPECT_THAT(info.at("warnings").dump(), HasSubstr("for lack of room"));
  // The recorder may stop before the calls do.
  const uint64_t accounted = info.at("events").get<uint64_t>() + info.at("lost").get<uint64_t>();
  EXPECT_THAT(accounted,
              testing::AllOf(testing::Gt(info.at("events").get<uint64_t>()), testing::Le(20'000U)));
  EXPECT_THAT(outcome.err, HasSubstr(format_count(info.at("lost").get<uint64_t>()) + " lost"));
}

TEST_F(FileBounds, TheReserveIsLeftFreeAndTheTraceFinished) {
  const Outcome outcome = on_small_disk(record("--min-free 200K -o $disk/t.kreel"));
  EXPECT_TRUE(expect_error_and_trace(outcome, "to leave 200 KiB free").status.complete);
  EXPECT_GE(std::stoul(outcome.out) * std::stoul(outcome.out.substr(outcome.out.find(' '))), 200U << 10);
  EXPECT_THAT(on_small_disk(record("--min-free 1M -o $disk/t.kreel")).err, HasSubstr("lower --min-free"));
}

TEST_F(FileBounds, AFullDiskEndsWithAnErrorAndAReadableFile) {
  expect_error_and_trace(on_small_disk(record("-o $disk/t.kreel")), "nearly full");
  for (const std::string bound : {"--min-free 0", "--max-size 1M"})
    expect_error_and_trace(on_small_disk(record(bound + " -o $disk/t.kreel")), "No space left on device");
}

TEST_F(FileBounds, AFileSizeLimitEndsWithAnErrorAndAReadableFile) {
  for (const std::string bound : {"", "--max-size 1M"})
    expect_error_and_trace(shell("ulimit -f 256; " + record(bound + " -o " + trace)), "ulimit -f");
}

TEST_F(FileBounds, AClosedPipeEndsWithAnErrorAndWhatPassedIsReadable) {
  expect_error_and_trace(shell(record("-o -") + " | head -c 2M >" + trace), "closed the pipe");
}

TEST_F(FileBounds, BoundsThatCannotWorkAreRefusedBeforeAnythingRuns) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"--max-size 4K", "at least 64K"},
      {"--max-size 64K -e 'syscalls:*'", "description alone"},
      {"--max-size 1M -o -", "--when-full stop"},
      {"--when-full stop", "needs --max-size"},
      {"--max-size 1M --when-full maybe", "'overwrite'"},
      {"--max-total 1G", "needs --output-dir"},
      {"--output-dir traces -o t.kreel", "leave out -o"}};
  for (const auto& [options, message] : cases) {
    const Outcome outcome = shell("cd " + folder.path() + "; kreel-record " + options + " -- touch ran");
    EXPECT_EQ(outcome.status, 2) << options;
    EXPECT_THAT(outcome.err, HasSubstr(message));
    EXPECT_EQ(shell("ls " + folder.path()).out, "");
  }
}

TEST_F(FileBounds, ARingKeepsTheNewestEventsOfABacklogOnSeveralCpus) {
  if (shell("taskset -c 0 true && taskset -c 1 true").status != 0) GTEST_SKIP() << "needs CPUs 0 and 1";
  for (const auto& [earlier, later] : {std::pair(0, 1), std::pair(1, 0)}) {
    // The recorder is stopped, so it finds all calls at once. The earlier ones alone would fill the ring.
    const Outcome outcome = shell(fmt::format(
        "kreel-record --max-size 128K -e {} -o {} -- sh -c 'kill -STOP $PPID; "
        "taskset -c {} numbered_calls 10000 100; taskset -c {} numbered_calls 300 100; kill -CONT $PPID'",
        kEvent, trace, earlier, later));
    ASSERT_EQ(outcome.status, 0) << outcome.err;
    const NumberedEvents held = read_numbered_events(trace, "len");
    EXPECT_EQ(held.last, 300U) << "from CPU " << earlier;
    EXPECT_EQ(held.first + held.count, 10301U) << "from CPU " << earlier;
    EXPECT_GT(held.count, (64U << 10) / 45);
  }
}

TEST_F(FileBounds, ASnapshotKeepsTheNewestEventsWithinTheSize) {
  const Outcome outcome = shell(
      "cd " + folder.path() + "; kreel-record --flight --max-size 256K -e " + kEvent + " --snapshot-on '" +
      kEvent + "/len == 30000/' -- numbered_calls 30000 300 && " + "mv trace-*.kreel " + trace);
  ASSERT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_THAT(read_file(trace).size(), testing::AllOf(testing::Le(256U << 10), testing::Gt(128U << 10)));
  EXPECT_EQ(read_numbered_events(trace, "len").last, 30000U);
}

// The test makes the calls itself, and so knows when each was made.
class Killed : public FileBounds, public testing::WithParamInterface<bool> {
 protected:
  static constexpr auto kFlush = 100ms;

  std::unique_ptr<Process> start() {
    unlink((folder / "ready").c_str());
    times_.clear();
    Arguments arguments{program_path("kreel-record"),
                        "-e",
                        kEvent,
                        "-p",
                        std::to_string(getpid()),
                        "-o",
                        trace,
                        "--flush",
                        "100ms",
                        "--ready-file",
                        folder / "ready"};
    if (GetParam()) arguments.insert(arguments.end(), {"--max-size", "128K"});
    auto recorder = std::make_unique<Process>(arguments);
    EXPECT_TRUE(eventually([&] { return access((folder / "ready").c_str(), F_OK) == 0; })) << recorder->err();
    return recorder;
  }

  void call_for(Clock::duration time) {
    for (const auto end = Clock::now() + time; Clock::now() < end; std::this_thread::sleep_for(1ms)) {
      for (int i = 0; i < 25; ++i) {
        syscall(SYS_splice, -1, random_(), random_(), random_(), times_.size() + 1, random_());
        times_.push_back(Clock::now());
      }
    }
  }

  std::mt19937_64 random_{std::random_device()()};
  std::vector<Clock::time_point> times_;
};

TEST_P(Killed, TheFileOpensAndHoldsWhatIsOlderThanTheFlushInterval) {
  const char* setting = getenv("KREEL_KILL_RUNS");
  std::vector<Clock::duration> ages;  // of the oldest event that each file lacks
  for (int run = 0; run < (setting != nullptr ? atoi(setting) : 7); ++run) {
    const auto recorder = start();
    call_for(std::chrono::microseconds(random_() % 600'000));
    recorder->signal(SIGKILL);
    const auto killed = Clock::now();
    ASSERT_EQ(recorder->wait().status, 128 + SIGKILL);

    const NumberedEvents held = read_numbered_events(trace, "len");
    EXPECT_EQ(held.missing + held.status.damage_count, 0U);
    EXPECT_TRUE(held.first <= 1 || (GetParam() && held.count > (64U << 10) / 45))
        << held.first << " " << held.count;
    EXPECT_THAT(kreel({"info", trace}).err, HasSubstr("unfinished"));
    ages.push_back(held.last < times_.size() ? killed - times_[held.last] : 0s);
  }
  std::ranges::sort(ages);
  std::printf("runs: %zu, oldest missing event: %ld ms, runs past --flush: %ld\n", ages.size(),
              ages.back() / 1ms, ages.end() - std::ranges::upper_bound(ages, kFlush));
  // A busy machine can hold up any one run.
  EXPECT_LE(ages[ages.size() / 2], kFlush);
}

TEST_P(Killed, TheFileOpensUndamagedWhileItIsBeingWritten) {
  const auto recorder = start();
  std::jthread caller([&](const std::stop_token& stop) {
    while (!stop.stop_requested()) call_for(10ms);
  });
  // Several times what the ring holds.
  EXPECT_TRUE(eventually([&] {
    const NumberedEvents held = read_numbered_events(trace, "len");
    EXPECT_EQ(held.missing + held.status.damage_count, 0U);
    EXPECT_FALSE(held.status.complete);
    return held.last > 40'000;
  }));
}

INSTANTIATE_TEST_SUITE_P(PlainAndRing, Killed, testing::Bool());

}  // namespace
}  // namespace kreel::test
