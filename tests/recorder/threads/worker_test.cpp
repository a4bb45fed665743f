#include "recorder/threads/worker.h"

#include <gtest/gtest.h>

#include <atomic>
#include <future>

#include "format/base/error.h"
#include "recorder/machine/clock.h"

namespace kreel::recorder {
namespace {

using namespace std::chrono_literals;

TEST(Worker, RepliesComeInOrderAndCarryWhatAJobThrew) {
  Inbox inbox;
  std::string order;
  {
    Worker worker(inbox);
    worker.post([&] { return [&] { order += "first"; }; });
    worker.post([]() -> Reply { throw Error("second"); });
  }
  const std::vector<Reply> replies = inbox.take();
  ASSERT_EQ(replies.size(), 2);
  replies[0]();
  EXPECT_EQ(order, "first");
  EXPECT_THROW(replies[1](), Error);
}

TEST(Worker, OneWithoutAnInboxLeavesAHungJobBehindAndDropsTheRest) {
  std::promise<void> release;
  const auto begun = std::make_shared<std::promise<void>>();
  const auto later_job = std::make_shared<bool>();
  {
    Worker worker;
    worker.start([begun, released = release.get_future().share()] {
      begun->set_value();
      released.wait();
    });
    worker.start([later_job] { *later_job = true; });
    begun->get_future().wait();
    EXPECT_FALSE(worker.wait(now() + 10ms));
    EXPECT_TRUE(worker.busy_since());
  }
  EXPECT_EQ(later_job.use_count(), 1);
  EXPECT_FALSE(*later_job);
  release.set_value();
}

TEST(Worker, RepeatsAJobAndStillRunsThoseThatArePosted) {
  const auto third_turn = std::make_shared<std::promise<void>>();
  Worker worker;
  worker.repeat(now(), 1ms, [third_turn, turns = 0]() mutable {
    if (++turns == 3) third_turn->set_value();
  });
  EXPECT_EQ(third_turn->get_future().wait_for(60s), std::future_status::ready);
  worker.start([] {});
  EXPECT_TRUE(worker.wait(now() + 60s));
}

TEST(Worker, AShorterPeriodAppliesToTheTurnThatIsDueNext) {
  const auto turn = std::make_shared<std::promise<void>>();
  Worker worker;
  worker.repeat(now() + 1h, 1h, [turn, turns = 0]() mutable {
    if (++turns == 2) turn->set_value();
  });
  worker.set_period(1ms);
  EXPECT_EQ(turn->get_future().wait_for(60s), std::future_status::ready);
}

}  // namespace
}  // namespace kreel::recorder
