#include "analyzer/models/system_counters/counter_series.h"

#include <gmock/gmock.h>

#include "analyzer/files/open/open_trace.h"
#include "format/model/counter_notes.h"
#include "support/json.h"
#include "support/trace_builder.h"

namespace kreel::test {

using namespace analyzer;

namespace {

using namespace std::chrono_literals;
using testing::ElementsAre;
using testing::HasSubstr;

class Counters : public testing::Test {
 protected:
  Counters() { trace.info.settings.set(counter_notes::kIntervalSetting, "1000000000"); }

  // Writes a sample of the group "g", numbered by its second unless told otherwise.
  void sample(Duration time, const std::vector<std::pair<std::string, int64_t>>& changes,
              int64_t number = -1) {
    trace.at(time);
    for (const auto& [name, value] : changes)
      trace.add("kreel:counter", {{"group", "g"}, {"name", name}, {"value", value}});
    trace.add("kreel:counter", {{"group", "g"}, {"name", "#"}, {"value", number < 0 ? time / 1s : number}});
  }

  CounterSeries collect(const std::string& name, size_t most_points = 100) {
    if (!is_finished_) trace.finish(2000s);
    is_finished_ = true;
    const TraceReader reader = open_trace(trace.path());
    Replay replay(reader, {});
    CounterCollector collector(replay, most_points,
                               [&](const CounterInfo& info) { return info.name == name; });
    replay.run();
    return *collector.series().at(0);
  }

  std::vector<int64_t> values(const std::string& name) {
    std::vector<int64_t> all;
    for (const CounterPoint& point : collect(name).points) all.push_back(point.value);
    return all;
  }

  TraceBuilder trace;

 private:
  bool is_finished_ = false;
};

TEST_F(Counters, OneThatIsNotMentionedKeepsItsValueUntilItIsGone) {
  sample(0s, {{"a", 5}, {"b", 1}});
  sample(1s, {{"b", 2}});
  sample(2s, {{"a", 7}});
  sample(3s, {{"a", counter_notes::kGone}});
  sample(4s, {});
  EXPECT_THAT(values("g.a"), ElementsAre(5, 5, 7));
  EXPECT_THAT(values("g.b"), ElementsAre(1, 2, 2, 2, 2));
}

TEST_F(Counters, NoValueIsAssumedAfterAMissingSample) {
  sample(0s, {{"a", 5}});
  sample(2s, {});
  sample(3s, {});
  sample(4s, {{"a", 9}});
  sample(5s, {});
  EXPECT_THAT(values("g.a"), ElementsAre(5, 9, 9));
}

TEST_F(Counters, NoValueIsAssumedAfterDamageButLostEventsCostNone) {
  sample(0s, {{"a", 5}});
  trace.gap(500ms, 1500ms);
  sample(1s, {});
  trace.gap(1900ms, 2s, 0, GapReason::damaged);
  sample(2s, {});
  sample(3s, {});
  EXPECT_THAT(values("g.a"), ElementsAre(5, 5));
}

TEST_F(Counters, ARateLeavesOutARestartAndItsPeakAVeryShortStep) {
  sample(0s, {{"n_total", 100}});
  sample(1s, {{"n_total", 130}});
  sample(2s, {{"n_total", 4}});
  sample(3s, {{"n_total", 14}});
  sample(3001ms, {{"n_total", 15}}, 4);
  const CounterSeries series = collect("g.n_total");
  EXPECT_EQ(series.increase, 41U);
  EXPECT_EQ(series.increase_over, 2001ms);
  EXPECT_EQ(series.peak_rate, 30.0);
}

TEST_F(Counters, APeakIsNeverBelowTheMean) {
  sample(0s, {{"n_total", 0}});
  sample(1s, {{"n_total", 10}});
  sample(1250ms, {{"n_total", 100}}, 2);
  EXPECT_EQ(collect("g.n_total").peak_rate, 80.0);
}

TEST_F(Counters, TopCutsEveryTableAndKeepsWhatMoved) {
  sample(0s, {{"a", 1}, {"a_total", 1}, {"z", 1}, {"z_total", 1}});
  sample(1s, {{"z", 2}, {"z_total", 2}});
  const Json report = kreel_json({"counters", "--top", "1", trace.finish(2s)});
  ASSERT_EQ(report["rates"].size(), 1);
  ASSERT_EQ(report["levels"].size(), 1);
  EXPECT_EQ(report["rates"][0]["name"], "g.z_total");
  EXPECT_EQ(report["levels"][0]["name"], "g.z");
}

TEST_F(Counters, ATimeBetweenTwoSamplesIsNotBlamedOnTheName) {
  sample(0s, {{"a", 5}});
  sample(1s, {});
  EXPECT_THAT(kreel({"counters", "-n", "g.a", "--from", "100ms", "--to", "200ms", trace.finish(2s)}).err,
              HasSubstr("no sample is in the selected time"));
}

TEST_F(Counters, ThinningKeepsTheEndsEvenSpacingAndExactFigures) {
  for (int64_t i = 0; i < 1000; ++i) sample(i * 1s, {{"a", i == 333 ? 5000 : i}});
  for (const size_t most : {2, 3, 10, 11}) {
    const CounterSeries series = collect("g.a", most);
    const auto& points = series.points;
    EXPECT_LE(points.size(), most);
    EXPECT_GE(points.size(), most / 2);
    EXPECT_EQ(points.front().value, 0);
    EXPECT_EQ(points.back().value, 999);
    for (size_t i = 1; i + 1 < points.size(); ++i)
      EXPECT_EQ(points[i].time - points[i - 1].time, points[1].time - points[0].time);
    EXPECT_EQ(series.max, 5000);
    EXPECT_EQ(series.samples, 1000U);
  }
}

TEST_F(Counters, IntervalsShareOutTheWholeIncrease) {
  for (int64_t i = 0; i < 6; ++i) sample(i * 1s, {{"n_total", i * i}});
  std::vector<int> increases;
  for (const Json& report : kreel_json_lines({"counters", "-i", "2s", trace.finish(5500ms)}))
    increases.push_back(report["rates"][0]["increase"]);
  EXPECT_THAT(increases, ElementsAre(1, 8, 16));
}

TEST_F(Counters, ASelectedTimeKnowsValuesStatedBeforeIt) {
  sample(0s, {{"a.bytes", 5}, {"b", 1}});
  sample(1s, {});
  const Json report = kreel_json({"counters", "--from", "500ms", "-n", "g.a", "--samples", trace.finish(2s)});
  EXPECT_EQ(report["samples"], Json::parse(R"([{"time_ns": 1000000000, "name": "g.a.bytes", "unit": "bytes",
                                                "value": 5, "per_second": null}])"));
}

TEST_F(Counters, ANameThatMatchesNothingIsPointedOut) {
  sample(0s, {{"a", 5}});
  EXPECT_THAT(kreel({"counters", "-n", "nope", trace.finish(1s)}).err,
              HasSubstr("no counter matches 'nope'"));
}

TEST_F(Counters, TooManyAreLeftOutWithAWarningAndHugeValuesDoNoHarm) {
  std::vector<std::pair<std::string, int64_t>> many;
  for (int i = 0; i < 3000; ++i) many.emplace_back(std::to_string(i) + "\x1b.bytes", INT64_MAX);
  sample(0s, many);
  const Outcome outcome = kreel({"counters", trace.finish(1s)});
  EXPECT_EQ(outcome.status, 0);
  EXPECT_THAT(outcome.err, HasSubstr("more counters than kreel reads"));
  EXPECT_EQ(outcome.out.find('\x1b'), std::string::npos);
}

TEST(NoCounters, TheErrorSaysHowToRecordThem) {
  TraceBuilder trace;
  const Outcome outcome = kreel({"counters", trace.finish(1s)});
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.err, HasSubstr("kreel-record --counters"));
}

}  // namespace
}  // namespace kreel::test
