#include "recorder/threads/errands.h"

#include <gtest/gtest.h>

#include <future>

namespace kreel {

using namespace recorder;

namespace {

using namespace std::chrono_literals;

TEST(Errands, AJobThatHangsHoldsUpNeitherTheCallerNorLaterJobs) {
  std::promise<void> release;
  const std::shared_future<void> released = release.get_future();
  Errands errands;
  EXPECT_FALSE(errands.run([released] { released.wait(); }, 50ms));
  const auto has_run = std::make_shared<bool>();
  EXPECT_TRUE(errands.run([has_run] { *has_run = true; }, 60s));
  EXPECT_TRUE(*has_run);
  release.set_value();
}

}  // namespace
}  // namespace kreel
