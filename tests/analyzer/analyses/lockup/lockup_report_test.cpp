#include "analyzer/analyses/lockup/lockup_report.h"

#include <gtest/gtest.h>

namespace kreel::analyzer {
namespace {

using namespace std::chrono_literals;

TEST(LockupReport, ADoubtfulLockupMustOutlastTheHostsLongestPause) {
  const auto is_reported = [](Duration duration, Duration pause) {
    return stands_out({.duration = duration, .doubt = "the host may have paused this CPU"}, pause);
  };
  EXPECT_TRUE(is_reported(130ms, 10ms));
  EXPECT_FALSE(is_reported(120ms, 10ms));
  EXPECT_TRUE(is_reported(1500ms, 1s));
  EXPECT_FALSE(is_reported(1400ms, 1s));
  // Eight times this pause does not fit in 63 bits.
  constexpr Duration kFortyYears = 40 * 365 * 24h;
  EXPECT_FALSE(is_reported(1s, kFortyYears));
  EXPECT_TRUE(stands_out({.duration = 1s}, kFortyYears));
}

}  // namespace
}  // namespace kreel::analyzer
