#include <gmock/gmock.h>
#include <poll.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include <atomic>

#include "recorder/sources/waits/holder_finder.h"
#include "recorder/sources/waits/thread_tally.h"
#include "support/real_time.h"

namespace kreel::recorder {
namespace {

using namespace std::chrono_literals;

TEST(ThreadTally, SleepsWeighAsMuchAsTheTimeBetweenLooksAndOnlyBlocksAreActivity) {
  const WaitPlace polling{'S', {"ep_poll"}}, syncing{'D', {"jbd2_log_wait_commit"}};
  const Time start{1000s};
  ThreadTally tally;
  tally.begin(start, {5'000'000, 1'000'000, 10});
  tally.add_look(start + 100ms, &polling);
  tally.add_look(start + 400ms, &syncing);
  tally.add_look(start + 500ms, nullptr);
  tally.add_look(start + 700ms, &syncing);
  EXPECT_FALSE(tally.is_due(start + 999ms));
  EXPECT_TRUE(tally.is_due(start + 1s));
  const ThreadPeriod period = tally.end({}, start + 1s, {105'000'000, 21'000'000, 510});
  ASSERT_EQ(period.sleeps.size(), 2);
  EXPECT_EQ(period.sleeps[0].weight, 100ms);
  EXPECT_EQ(period.sleeps[1].weight, 500ms);
  EXPECT_EQ(period.sleeps[1].samples, 2);
  EXPECT_EQ(period.activity(), 100ms + 20ms + 500ms);
  EXPECT_TRUE(tally.is_busy());
  EXPECT_FALSE(tally.is_open());
}

TEST(ThreadTally, EndedSleepsCountOnlyIfTheyAreBriefAndNothingSkewsThem) {
  const auto counts_after = [](const RunTimes& times, const WaitPlace& place) {
    const Time start{1000s};
    ThreadTally tally;
    tally.begin(start, {});
    tally.add_look(start + 100ms, &place);
    tally.end({}, start + 1s, times);
    return tally.counts_ended_sleeps();
  };
  const WaitPlace flushing{'D', {"submit_bio_wait"}}, on_futex{'S', {"futex_wait"}, 0x401000};
  EXPECT_TRUE(counts_after({500'000'000, 10'000'000, 20'000}, flushing));
  EXPECT_FALSE(counts_after({500'000'000, 10'000'000, 500}, flushing));
  EXPECT_FALSE(counts_after({300'000'000, 400'000'000, 20'000}, flushing));
  EXPECT_FALSE(counts_after({500'000'000, 10'000'000, 20'000}, on_futex));
}

// Starts `work` on the caller's CPU, lets it run, calls `wake`, and looks at it before it can run again.
std::optional<WaitPlace> look_at_runnable(const std::function<void(std::stop_token)>& work,
                                          const std::function<void()>& wake) {
  std::optional<WaitPlace> place;
  std::thread([&] {
    cpu_set_t here{};
    CPU_SET(static_cast<size_t>(sched_getcpu()), &here);
    ASSERT_EQ(sched_setaffinity(0, sizeof here, &here), 0);
    std::atomic<Tid> tid = Tid::unknown;
    const std::jthread other([&](const std::stop_token& stop) {
      tid = Tid{gettid()};
      work(stop);
    });
    EXPECT_TRUE(test::real_time::enter());
    while (tid == Tid::unknown) std::this_thread::sleep_for(1ms);
    std::this_thread::sleep_for(200ms);
    wake();
    EXPECT_EQ(read_thread(Pid{getpid()}, tid).value_or(ThreadStatus{}).state, 'R');
    place = find_ended_sleep({Pid{getpid()}, tid});
  }).join();
  return place;
}

TEST(ThreadProbe, AWokenThreadShowsItsSleepAndAPreemptedOneDoesNot) {
  if (!test::real_time::is_allowed() || read_kernel_stack(Pid{getpid()}, Tid{gettid()}).empty())
    GTEST_SKIP() << "needs real-time priority and the right to read kernel stacks";
  const UniqueFd event(eventfd(0, EFD_CLOEXEC));
  const auto wait = [&](const std::stop_token&) {
    pollfd wanted{event.get(), POLLIN, 0};
    poll(&wanted, 1, -1);
  };
  const WaitPlace place =
      look_at_runnable(wait, [&] { eventfd_write(event.get(), 1); }).value_or(WaitPlace{});
  EXPECT_EQ(place.state, 'S');
  EXPECT_THAT(place.stack, testing::Contains(testing::HasSubstr("poll")));

  const auto spin = [](const std::stop_token& stop) {
    while (!stop.stop_requested()) getppid();
  };
  EXPECT_FALSE(look_at_runnable(spin, [] {}));
}

TEST(FileLocks, TheHolderIsTheLineBeforeItsWaiters) {
  constexpr std::string_view kLocks =
      "1: POSIX  ADVISORY  WRITE 700 fe:00:11 0 EOF\n"
      "2: FLOCK  ADVISORY  WRITE 812 fe:00:1234 0 EOF\n"
      "2: -> FLOCK  ADVISORY  WRITE 930 fe:00:1234 0 EOF\n"
      "2:  -> FLOCK  ADVISORY  WRITE 931 fe:00:1234 0 EOF\n"
      "3: OFDLCK ADVISORY  WRITE -1 fe:00:99 0 EOF\n"
      "3: -> POSIX  ADVISORY  WRITE 940 fe:00:99 0 EOF\n";
  EXPECT_EQ(find_file_lock_holder(kLocks, Pid{930}), Pid{812});
  EXPECT_EQ(find_file_lock_holder(kLocks, Pid{931}), Pid{812});
  EXPECT_EQ(find_file_lock_holder(kLocks, Pid{812}), std::nullopt);
  // A lock of an open file belongs to no process.
  EXPECT_EQ(find_file_lock_holder(kLocks, Pid{940}), std::nullopt);
}

}  // namespace
}  // namespace kreel::recorder
