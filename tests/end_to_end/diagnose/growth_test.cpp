// Shapes of counters that take too long to record.
#include <gmock/gmock.h>

#include <cmath>

#include "format/model/counter_notes.h"
#include "support/json.h"
#include "support/trace_builder.h"

namespace kreel::test {
namespace {

using namespace std::chrono_literals;
using testing::HasSubstr;

// The findings about six hours of a process's heap, which has this many MiB in each minute. 8 GiB are
// available.
Json findings_of_heap(const std::function<double(double minute)>& mebibytes, int lives_for = 360) {
  TraceBuilder trace;
  trace.info.settings.set(counter_notes::kIntervalSetting, "10000000000");
  const auto add = [&](const char* group, const std::string& name, int64_t value) {
    trace.add("kreel:counter", {{"group", group}, {"name", name}, {"value", value}});
  };
  for (int sample = 0; sample <= 6 * 360; ++sample) {
    trace.at(sample * 10s);
    add("memory", "available_bytes", int64_t{8} << 30);
    add("memory", "#", sample);
    add("processes", "1.anon_bytes", 20 << 20);
    add("processes", "812.anon_bytes",
        sample <= 6 * lives_for ? static_cast<int64_t>(mebibytes(sample / 6.0)) << 20 : counter_notes::kGone);
    add("processes", "#", sample);
  }
  trace.finish(6h + 1s);
  return kreel_json({"diagnose", trace.path()}).at("findings");
}

TEST(GrowingHeap, ALeakInTheLastMinutesOfALongTraceIsFoundWithTheTimeLeft) {
  const Json finding =
      findings_of_heap([](double minute) { return 500 + 60 * std::max(0.0, minute - 355); }).at(0);
  EXPECT_EQ(finding.at("severity"), "warning");
  EXPECT_EQ(finding.at("tid"), 812);
  EXPECT_NEAR(finding.at("start_ns").get<double>() / 60e9, 355, 1);
  // 8 GiB at 1 MiB a second
  EXPECT_THAT(finding.at("evidence").dump(),
              testing::ContainsRegex("run out in about (2\\.[2-6]. h|1[345]. min)"));
}

TEST(GrowingHeap, ASlowLeakShowsThroughItsUpsAndDowns) {
  const Json found =
      findings_of_heap([](double minute) { return 500 + 2 * minute + 5 * std::sin(7 * minute); });
  EXPECT_THAT(found.at(0).at("summary"), HasSubstr("The heap of process 812 grew steadily"));
}

TEST(GrowingHeap, AWarmUpGarbageCollectionAndAProcessThatHasEndedAreNoFinding) {
  EXPECT_EQ(findings_of_heap([](double minute) { return 4000 - 3500 * std::exp(-minute / 90); }),
            Json::array());
  EXPECT_EQ(findings_of_heap([](double minute) { return 500 + 50 * std::fmod(minute + 19, 20); }),
            Json::array());
  EXPECT_EQ(findings_of_heap([](double minute) { return 500 + 10 * minute; }, 300), Json::array());
}

// The findings about 20 seconds in which kmalloc-512 grows by 1 MiB a second.
Json findings_of_slab_beside(int64_t cached_mebibytes_a_second) {
  TraceBuilder trace;
  trace.info.settings.set(counter_notes::kIntervalSetting, "1000000000");
  const auto add = [&](const char* group, const char* name, int64_t value, int64_t sample) {
    trace.add("kreel:counter", {{"group", group}, {"name", name}, {"value", value}});
    trace.add("kreel:counter", {{"group", group}, {"name", "#"}, {"value", sample}});
  };
  for (int64_t sample = 0; sample <= 20; ++sample) {
    trace.at(sample * 1s);
    add("memory", "cached_bytes", (100 + sample * cached_mebibytes_a_second) << 20, sample);
    add("slab", "kmalloc-512.bytes", (1 + sample) << 20, sample);
  }
  trace.finish(21s);
  return kreel_json({"diagnose", trace.path()}).at("findings");
}

TEST(GrowingSlab, IsNoFindingWhileItOnlyFollowsThePageCache) {
  EXPECT_EQ(findings_of_slab_beside(300), Json::array());
  EXPECT_EQ(findings_of_slab_beside(10).at(0).at("kind"), "growing-cache");
}

}  // namespace
}  // namespace kreel::test
