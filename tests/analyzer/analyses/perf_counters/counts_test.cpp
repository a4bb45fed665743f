// What only hardware counters give, on built traces: ratios, multiplexing and split locks.
#include <gmock/gmock.h>
#include <linux/perf_event.h>

#include "format/model/count_notes.h"
#include "support/json.h"
#include "support/trace_builder.h"

namespace kreel::test {
namespace {

using namespace std::chrono_literals;
using testing::HasSubstr;

constexpr uint64_t kSecond = 1'000'000'000;

class Counts : public testing::Test {
 protected:
  Counts() { trace.info.settings.set(kCountIntervalSetting, std::to_string(kSecond)); }

  void declare(std::initializer_list<std::string_view> events) {
    for (const std::string_view event : events) trace.declare(make_count_type(event));
  }
  // Of one second, in which it had a counter for `percent` of the time.
  void read(Duration time, const std::string& event, int cpu, uint64_t count, uint64_t percent = 100) {
    trace.at(time).add("kreel:count:" + event, {{"on_cpu", cpu},
                                                {"count", count},
                                                {"enabled_ns", kSecond},
                                                {"running_ns", kSecond / 100 * percent},
                                                {"span_ns", kSecond}});
  }

  TraceBuilder trace;
};

class Stat : public Counts {};

TEST_F(Stat, RatiosAreOfTheSumsAndOfEachCpu) {
  declare({"cycles", "instructions", "branch-instructions", "branch-misses", "dTLB-loads", "dTLB-load-misses",
           "instructions:u"});
  for (const auto& [event, first, second] : {std::tuple("cycles", 1000U, 3000U),
                                             {"instructions", 3000, 3000},
                                             {"branch-instructions", 400, 0},
                                             {"branch-misses", 10, 0},
                                             {"dTLB-loads", 50, 50},
                                             {"dTLB-load-misses", 1, 0},
                                             {"instructions:u", 1, 1}}) {
    read(1s, event, 0, first);
    read(1s, event, 1, second);
  }
  const Json report = kreel_json({"stat", trace.finish(1100ms)});
  Json ratios;
  for (const Json& row : report["ratios"]) ratios[row["name"].get<std::string>()] = row["value"];
  EXPECT_EQ(ratios, (Json{{"ipc", 1.5}, {"branch_miss_percent", 2.5}, {"dtlb_load_miss_percent", 1}}));
  EXPECT_EQ(report["rows"][0]["per_second"], 4000);
  EXPECT_EQ(report["rows"][0]["estimated"], false);
  EXPECT_EQ(report["cpus"][0]["ipc"], 3);
  EXPECT_EQ(report["cpus"][1]["ipc"], 1);
  EXPECT_TRUE(report["cpus"][1]["branch_miss_percent"].is_null());
  EXPECT_EQ(kreel_json({"stat", "--cpu", "1", trace.path()})["rows"][0]["count"], 3000);
}

TEST_F(Stat, AMultiplexedCountIsScaledByEachReadingAndMarkedInEveryOutput) {
  declare({"cycles", "instructions", "branches"});
  read(1s, "cycles", 0, 100, 50);
  read(1s, "instructions", 0, 1200);
  read(1s, "branches", 0, 0, 0);
  read(2s, "cycles", 0, 100, 25);
  const Json report = kreel_json({"stat", trace.finish(2100ms)});
  const Json& cycles = report["rows"][0];
  EXPECT_EQ(std::tuple(cycles["count"], cycles["raw_count"], cycles["running_percent"], cycles["estimated"]),
            std::tuple(600, 200, 37.5, true));
  EXPECT_TRUE(report["rows"][2]["count"].is_null());
  EXPECT_EQ(std::tuple(report["ratios"][0]["value"], report["ratios"][0]["estimated"]), std::tuple(2, true));
  EXPECT_EQ(report["cpus"][0]["estimated"], true);
  for (const Arguments& command : {Arguments{"stat", trace.path()}, {"stat", "--csv", trace.path()}})
    EXPECT_THAT(kreel(command).out, testing::AllOf(HasSubstr("estimate"), HasSubstr("not counted")));
}

TEST_F(Stat, TimeWithoutACounterIsFilledInFromTheRest) {
  declare({"cycles"});
  read(1s, "cycles", 0, 100);
  read(2s, "cycles", 0, 0, 0);
  const Json row = kreel_json({"stat", trace.finish(2100ms)})["rows"][0];
  EXPECT_EQ(std::tuple(row["count"], row["estimated"]), std::tuple(200, true));
}

TEST_F(Stat, EachIntervalHasTheReadingsThatEndInItAndSaysSoIfThereIsNone) {
  declare({"page-faults"});
  read(1100ms, "page-faults", 0, 7);
  read(2100ms, "page-faults", 0, 9);
  const std::vector<Json> reports = kreel_json_lines({"stat", "-i", "1s", trace.finish(2500ms)});
  ASSERT_EQ(reports.size(), 3U);
  EXPECT_THAT(reports[0]["warnings"].dump(), HasSubstr("--count-interval"));
  EXPECT_TRUE(reports[0]["rows"].empty());
  EXPECT_EQ(reports[1]["rows"][0]["count"], 7);
  EXPECT_EQ(reports[2]["rows"][0]["count"], 9);
  EXPECT_EQ(reports[2]["counted_start_ns"], 1'100'000'000);
  EXPECT_EQ(reports[2]["counted_duration_ns"], kSecond);
}

TEST_F(Stat, DamageMakesACountALowerBoundAndAFullRingDoesNot) {
  declare({"page-faults"});
  read(1s, "page-faults", 0, 7);
  trace.gap(1100ms, 1200ms).gap(1500ms, 2500ms, 0, GapReason::damaged);
  read(3s, "page-faults", 0, 9);
  const Json row = kreel_json({"stat", trace.finish(3s)})["rows"][0];
  EXPECT_EQ(std::tuple(row["count"], row["per_second"], row["partial"]), std::tuple(16, 8, true));
  EXPECT_EQ(kreel_json({"stat", "--to", "1400ms", trace.path()})["rows"][0]["partial"], false);
}

TEST_F(Stat, ATraceThatOutlastsItsReadingsGivesALowerBound) {
  declare({"page-faults"});
  read(1s, "page-faults", 0, 7);
  const Json report = kreel_json({"stat", trace.finish(3s)});
  EXPECT_EQ(report["rows"][0]["partial"], true);
  EXPECT_THAT(report["warnings"].dump(), HasSubstr("no reading covers the last 2.00 s"));
}

TEST_F(Stat, AStrangersNumbersNeitherWrapNorShadowAKey) {
  trace.declare(make_count_type("task-clock")).attributes.set("alias", "cpu");
  trace.declare("kreel:count:other", "count:string", EventSource::note);
  for (const Duration time : {1ms, 2ms}) {
    trace.at(time).add("kreel:count:task-clock",
                       {{"on_cpu", 3}, {"count", UINT64_MAX}, {"running_ns", 5}, {"span_ns", INT64_MIN}});
  }
  const Json report = kreel_json({"stat", trace.finish(1s)});
  ASSERT_EQ(report["rows"].size(), 1U);
  EXPECT_EQ(report["rows"][0]["count"], INT64_MAX);
  EXPECT_EQ(report["cpus"][0]["cpu"], 3);
}

TEST_F(Counts, SplitLockAlsoSaysWhatNoReadingCovers) {
  trace.declare("r10f4", "sample_period", EventSource::hardware).attributes.set(kSplitLockAttribute);
  trace.declare(make_count_type("r10f4")).attributes.set(kSplitLockAttribute);
  read(1s, "r10f4", 0, 7);
  EXPECT_THAT(kreel({"split-lock", trace.finish(3s)}).err, HasSubstr("no reading covers the last 2.00 s"));
}

class SplitLock : public Counts {
 protected:
  SplitLock() {
    trace.declare("r10f4", "sample_period sample_mode sample_ip", EventSource::hardware)
        .attributes.set(kSplitLockAttribute);
    trace.declare(make_count_type("r10f4")).attributes.set(kSplitLockAttribute);
    for (const Duration time : {1ms, 2ms}) {
      trace.at(time).task(7, "driver").stack({"set_odd_bit"});
      trace.add("r10f4", {{"sample_period", 100}, {"sample_mode", PERF_RECORD_MISC_KERNEL}});
    }
    trace.at(3ms).task(9, "CPU 0/KVM");
    trace.add(
        "r10f4",
        {{"sample_period", 600}, {"sample_mode", PERF_RECORD_MISC_GUEST_USER}, {"sample_ip", 0x401000}});
    read(1s, "r10f4", 0, 0);
    read(1s, "r10f4", 1, 837);
    trace.finish(1s);
  }
};

TEST_F(SplitLock, TheCountIsTheCountersAndThePlacesAreTheSamples) {
  const Json report = kreel_json({"split-lock", trace.path()});
  EXPECT_EQ(std::tuple(report["count"], report["estimated"], report["samples"]), std::tuple(837, false, 3));
  ASSERT_EQ(report["cpus"].size(), 1U);
  EXPECT_EQ(report["cpus"][0]["cpu"], 1);
  const Json &guest = report["rows"][0], &host = report["rows"][1];
  EXPECT_EQ(std::tuple(guest["count"], guest["percent"], guest["tid"]), std::tuple(600, 75, 9));
  EXPECT_EQ(guest["mode"], "guest user");
  EXPECT_EQ(guest["address"], "0x401000");
  EXPECT_TRUE(guest["name"].is_null());
  EXPECT_EQ(host["name"], "set_odd_bit");
  EXPECT_EQ(host["samples"], 2);
}

TEST_F(SplitLock, OneTasksCountIsAnEstimateFromItsSamples) {
  const Json report = kreel_json({"split-lock", "--comm", "driver", trace.path()});
  EXPECT_EQ(std::tuple(report["count"], report["estimated"]), std::tuple(200, true));
}

}  // namespace
}  // namespace kreel::test
