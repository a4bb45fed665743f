// Machines that run the tests rarely have hardware counters, so these check what the kernel would be asked.
#include "recorder/sources/events/counters.h"

#include <gtest/gtest.h>

#include "support/process.h"

namespace kreel {

using namespace recorder;

namespace {

TEST(Counters, StandardAndRawNamesGiveTheKernelsCodes) {
  EXPECT_EQ(find_counter("cpu-cycles")->attr.type, PERF_TYPE_HARDWARE);
  EXPECT_EQ(find_counter("dTLB-store-misses")->attr.config, 0x10103U);
  EXPECT_EQ(find_counter("r10f4")->attr.type, PERF_TYPE_RAW);
  EXPECT_EQ(find_counter("r10f4")->attr.config, 0x10f4U);
  EXPECT_FALSE(find_counter("rather-not").has_value());
}

TEST(Counters, APmusNamedEventIsEncodedByItsFormat) {
  const test::TempDir folder;
  ASSERT_EQ(test::shell("cd " + folder.path() + R"( && mkdir -p pmu/events pmu/format && cd pmu &&
      echo 17 > type && echo 0,4 > cpumask && echo event=0x1c2,edge,ldlat=3 > events/loads &&
      echo config:0-7,32-35 > format/event && echo config:18 > format/edge && echo config1:0-15 > format/ldlat)")
                .status,
            0);
  const Counter counter = find_counter("loads", folder.path()).value();
  EXPECT_EQ(counter.attr.type, 17U);
  EXPECT_EQ(counter.attr.config, 0x1000400c2U);
  EXPECT_EQ(counter.attr.config1, 3U);
  EXPECT_TRUE(find_counter("pmu:loads", folder.path()).has_value());
  EXPECT_FALSE(find_counter("other:loads", folder.path()).has_value());
  EXPECT_EQ(counter.cpus, (std::vector{Cpu{0}, Cpu{4}}));
}

}  // namespace
}  // namespace kreel
