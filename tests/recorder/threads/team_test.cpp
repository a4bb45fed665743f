#include "recorder/threads/team.h"

#include <gtest/gtest.h>

#include <atomic>
#include <latch>

namespace kreel {

using namespace recorder;

namespace {

TEST(Team, PartsRunAtOnce) {
  Team team;
  team.grow_to(4);
  for (int round = 0; round < 20; ++round) {
    std::latch all_begun(4);
    std::array<int, 4> runs{};
    team.run(4, [&](size_t part) {
      all_begun.arrive_and_wait();
      ++runs.at(part);
    });
    EXPECT_EQ(runs, (std::array{1, 1, 1, 1}));
  }
}

TEST(Team, AnErrorReachesTheCallerOnceEveryPartIsDone) {
  Team team;
  team.grow_to(2);
  std::atomic<int> runs = 0;
  const auto fail_once = [&](size_t /*part*/) {
    if (++runs == 3) throw std::runtime_error("the third");
  };
  EXPECT_THROW(team.run(9, fail_once), std::runtime_error);
  EXPECT_EQ(runs, 9);
  team.run(2, fail_once);
  EXPECT_EQ(runs, 11);
}

}  // namespace
}  // namespace kreel
