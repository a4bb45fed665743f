#include "recorder/session/memory_plan.h"

#include <gtest/gtest.h>

#include "format/base/error.h"

namespace kreel {

using namespace recorder;

namespace {

constexpr size_t kMiB = 1 << 20;

TEST(MemoryPlan, EveryPlanFitsItsBudgetOrIsRefused) {
  int plans = 0;
  for (const size_t cpus : {1, 2, 16, 256}) {
    for (uint64_t budget = kMiB; budget < 8192 * kMiB; budget += budget / 3) {
      for (const bool flight : {false, true}) {
        const MemoryRequest request{.budget = budget,
                                    .online_cpus = cpus,
                                    .offline_cpus = 2,
                                    .fixed = 3 * kMiB,
                                    .keeps_history = flight};
        try {
          EXPECT_LE(plan_memory(request).total(request), budget);
          ++plans;
        } catch (const UsageError&) {
          EXPECT_LT(budget, 32 * kMiB + cpus * kMiB);
        }
      }
    }
  }
  EXPECT_GT(plans, 100);
}

TEST(MemoryPlan, TheDefaultGrowsOnlyWhenCpusOrRingsNeedIt) {
  EXPECT_EQ(plan_memory({.online_cpus = 16, .fixed = 4 * kMiB}).budget, 64 * kMiB);
  const MemoryPlan large = plan_memory({.online_cpus = 256});
  EXPECT_GT(large.budget, 128 * kMiB);
  EXPECT_GE(large.ring_bytes, kMiB / 2);
  EXPECT_GT(plan_memory({.ring_bytes = 64 * kMiB, .online_cpus = 2}).budget, 128 * kMiB);
}

TEST(MemoryPlan, ThreadsFollowTheCpusAsFarAsTheBudgetAllows) {
  const auto threads = [](const MemoryRequest& request) { return plan_memory(request).writer.lanes; };
  EXPECT_EQ(threads({.budget = 4096 * kMiB, .online_cpus = 8}), 1U);
  EXPECT_EQ(threads({.budget = 4096 * kMiB, .online_cpus = 128}), 16U);
  EXPECT_EQ(threads({.budget = 64 * kMiB, .online_cpus = 64}), 4U);
  EXPECT_GE(threads({.online_cpus = 256}), 16U);
  EXPECT_EQ(threads({.online_cpus = 4, .threads = 3}), 3U);
  EXPECT_EQ(threads({.online_cpus = 4, .threads = 100}), 4U);
}

}  // namespace
}  // namespace kreel
