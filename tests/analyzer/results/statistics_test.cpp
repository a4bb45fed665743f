#include <gmock/gmock.h>

#include <cmath>
#include <numeric>
#include <random>

#include "analyzer/render/heat_map_svg.h"
#include "analyzer/results/distribution.h"
#include "analyzer/results/longest.h"

namespace kreel {

using namespace analyzer;

namespace {

using namespace std::chrono_literals;
using testing::HasSubstr;

std::vector<uint64_t> spread_values(size_t count) {
  std::mt19937_64 random(count);
  std::vector<uint64_t> values(count);
  for (uint64_t& value : values)
    value = static_cast<uint64_t>(std::lognormal_distribution(10.0, 3.0)(random));
  return values;
}

void expect_describes(const Distribution& distribution, std::vector<uint64_t> values) {
  std::ranges::sort(values);
  const uint64_t sum = std::accumulate(values.begin(), values.end(), uint64_t{0});
  const double mean = static_cast<double>(sum) / values.size();
  double squares = 0;
  for (const uint64_t value : values) squares += (value - mean) * (value - mean);
  EXPECT_EQ(distribution.count(), values.size());
  EXPECT_EQ(distribution.sum(), sum);
  EXPECT_EQ(distribution.min(), values.front());
  EXPECT_EQ(distribution.max(), values.back());
  EXPECT_NEAR(distribution.deviation(), std::sqrt(squares / values.size()), mean * 1e-6);
  for (const size_t permille : {10, 500, 950, 990, 999}) {
    const double exact = values[(values.size() * permille + 999) / 1000 - 1];
    EXPECT_NEAR(distribution.quantile(permille / 1000.0), exact, exact * 0.008) << permille;
  }
  for (const auto& [low, high, count] : distribution.histogram().buckets)
    EXPECT_EQ(count, std::ranges::lower_bound(values, high) - std::ranges::lower_bound(values, low));
}

TEST(Distribution, QuantilesAreWithinOnePercentAtAnyCount) {
  for (const size_t count : {1, 2, 20, 256, 257, 50'000}) {
    SCOPED_TRACE(count);
    Distribution distribution;
    for (const uint64_t value : spread_values(count)) distribution.add(value);
    expect_describes(distribution, spread_values(count));
  }
}

TEST(Distribution, MergingEqualsAddingEveryValue) {
  Distribution merged;
  std::vector<uint64_t> all;
  for (const size_t count : {3, 0, 5000, 200, 700}) {
    Distribution part;
    for (const uint64_t value : spread_values(count)) part.add(all.emplace_back(value));
    merged.merge(part);
  }
  expect_describes(merged, all);
}

TEST(Distribution, KeepsTheDeviationOfLargeValuesThatDifferLittle) {
  Distribution distribution;
  for (int i = 0; i < 1000; ++i) distribution.add(uint64_t{1'000'000'000'000} + i % 2 * 10);
  EXPECT_NEAR(distribution.deviation(), 5, 1e-3);
}

TEST(Distribution, HoldsTheGreatestValuesAndCounts) {
  Distribution distribution;
  for (int i = 0; i < 300; ++i) distribution.add(i < 200 ? 7 : UINT64_MAX);
  for (int i = 0; i < 30; ++i) distribution.merge(Distribution(distribution));
  EXPECT_EQ(distribution.count(), uint64_t{300} << 30);
  EXPECT_EQ(distribution.sum(), UINT64_MAX);
  EXPECT_EQ(distribution.quantile(0.66), 7);
  EXPECT_GT(distribution.quantile(0.67), UINT64_MAX / 100 * 99);
}

TEST(Longest, KeepsTheLongestAndCountsAll) {
  Longest<int> longest(2);
  for (const int value : {3, 9, 1, 7, 5}) longest.offer(Duration{value}, [&] { return value; });
  ASSERT_EQ(longest.sorted().size(), 2);
  EXPECT_EQ(longest.sorted()[0].item, 9);
  EXPECT_EQ(longest.sorted()[1].item, 7);
  EXPECT_EQ(longest.offered(), 5);
}

TEST(HeatMap, KeepsEveryValueInItsPlaceAsTimeGrows) {
  HeatMap map(Time{});
  map.add(Time{1us}, 1000);
  map.add(Time{500h}, 5'000'000);
  map.add(Time{1000h}, 1000);
  EXPECT_LE(map.columns(), HeatMap::kColumns);
  EXPECT_GT(map.columns(), HeatMap::kColumns / 2);
  EXPECT_EQ(map.extent().total, 3);
  EXPECT_EQ(map.count(0, HeatMap::Scale::bucket_of(1000)), 1);
  EXPECT_EQ(map.count(500h / map.column_width(), HeatMap::Scale::bucket_of(5'000'000)), 1);
}

TEST(HeatMap, IsDrawnWithItsTitleAsText) {
  HeatMap map(Time{});
  EXPECT_THAT(draw_heat_map(map, {}), HasSubstr("Nothing was measured"));
  map.add(Time{1s}, 2'000'000);
  const std::string svg = draw_heat_map(map, {.title = "<b>&\"\x1b\xc3"});
  EXPECT_THAT(svg, HasSubstr(">2 ms<"));
  for (const char* harm : {"<b>", "&\"", "\x1b", "\xc3"}) EXPECT_THAT(svg, Not(HasSubstr(harm)));
}

}  // namespace
}  // namespace kreel
