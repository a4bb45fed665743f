#include <gmock/gmock.h>

#include "recorder/sources/waits/holder_finder.h"
#include "recorder/sources/waits/thread_tally.h"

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
