// Levels of detail, without a trace: merging, pixels, and the view.
#include <gmock/gmock.h>

#include "analyzer/timeline/curve.h"
#include "analyzer/timeline/pixel_columns.h"

namespace kreel::analyzer::timeline {
namespace {

using namespace std::chrono_literals;
using testing::ElementsAre;

constexpr Time at(Duration since) { return Time{since}; }

// 1 us running in each 4 us, for a second; and once, 1 ns blocked.
TrackSet quarter_busy(size_t most_slices) {
  TrackSetBuilder builder(1s, {}, most_slices);
  for (Duration t{}; t < 1s; t += 4us) {
    builder.add(0, Slice::exact(at(t), at(t + 1us), TaskState::running, 7));
    const Duration blocked = t == 500ms ? 1ns : 0ns;
    if (t == 500ms) builder.add(0, Slice::exact(at(t + 1us), at(t + 1us + blocked), TaskState::blocked, 0));
    builder.add(0, Slice::exact(at(t + 1us + blocked), at(t + 4us), TaskState::sleeping, 0));
  }
  return builder.finish();
}

TEST(LevelsOfDetail, OneNanosecondInASecondKeepsItsPixel) {
  for (const size_t budget : {size_t{1'000'000}, size_t{3000}}) {
    std::vector<PixelColumn> columns;
    fill_columns(quarter_busy(budget)[0], {{at(0s), at(1s)}, 333}, columns);
    EXPECT_GT(columns[166].shares[2], 0);
    EXPECT_LE(std::ranges::count_if(columns, [](const PixelColumn& column) { return column.shares[2] > 0; }),
              2);
    for (const PixelColumn& column : columns) {
      EXPECT_NEAR(column.shares[0], 0.25, 0.02);
      EXPECT_TRUE(column.has_one_runner());
      EXPECT_EQ(column.who, 7U);
    }
  }
}

TEST(LevelsOfDetail, PaintingTakesAFewSlicesForEachPixelAtAnyZoom) {
  const TrackSet tracks = quarter_busy(1'000'000);
  ASSERT_GT(tracks[0].slices().size(), 500'000U);
  std::vector<PixelColumn> columns;
  for (Duration shown = 1s; shown > 10us; shown = shown * 2 / 3)
    EXPECT_LE(fill_columns(tracks[0], {{at(0s), at(shown)}, 1000}, columns).size(), 8000U) << shown.count();
}

TEST(LevelsOfDetail, TheBudgetHoldsAndLongSpansStayExact) {
  TrackSetBuilder builder(1s, {}, 500);
  for (Duration t{}; t < 1s; t += t == 300ms ? 100ms : 10us)
    builder.add(
        0, Slice::exact(at(t), at(t + (t == 300ms ? 100ms : 10us)), TaskState::running, t == 300ms ? 1 : 2));
  const TrackSet tracks = builder.finish();
  EXPECT_LE(tracks[0].slices().size(), 500U);
  const Slice& slice = *tracks[0].at(at(350ms));
  EXPECT_FALSE(slice.is_merged);
  EXPECT_EQ(TimeRange(slice.begin, slice.end), TimeRange(at(300ms), at(400ms)));
  EXPECT_TRUE(tracks[0].at(at(100ms))->is_merged);
}

TEST(LevelsOfDetail, APixelSharedByManyNamesNone) {
  TrackSetBuilder builder(1ms, 100us, 1000);
  for (uint32_t i = 0; i < 1000; ++i)
    builder.add(0, Slice::exact(at(i * 1us), at((i + 1) * 1us), TaskState::running, i % 5));
  std::vector<PixelColumn> columns;
  fill_columns(builder.finish()[0], {{at(0s), at(1ms)}, 4}, columns);
  EXPECT_FALSE(columns[1].has_one_runner());
  EXPECT_NEAR(columns[1].shares[0], 1, 0.01);
}

TEST(LevelsOfDetail, ACurveKeepsOneSpikeAmongAMillionValues) {
  Curve curve("", "bytes", CounterUnit::bytes, false, 1s);
  for (int i = 0; i < 1'000'000; ++i) curve.add(at(i * 1us), i == 654'321 ? 4096 : 10);
  EXPECT_LE(curve.points().size(), 2049U);
  EXPECT_EQ(curve.points({at(654'321us), at(654'322us)}).back().high, 4096);
}

TEST(View, ZoomKeepsThePivotInPlaceAndStaysInsideTheTrace) {
  const TimeRange bounds{at(10s), at(20s)};
  const TimeRange closer = zoomed(bounds, at(12s), 0.1);
  EXPECT_EQ(closer, TimeRange(at(11800ms), at(12800ms)));
  EXPECT_EQ(confined(panned(closer, -5), bounds), TimeRange(at(10s), at(11s)));
  EXPECT_EQ(confined(zoomed(closer, at(12s), 1e30), bounds), bounds);
  EXPECT_EQ(length(confined(zoomed(closer, at(12s), 1e-30), bounds)), 100ns);
}

TEST(View, HistoryGoesBackAndForwardAndANewMoveEndsTheFuture) {
  const TimeRange a{at(0s), at(1s)}, b{at(1s), at(2s)}, c{at(2s), at(3s)};
  ViewHistory history;
  history.leave(a);
  EXPECT_EQ(history.back(b), a);
  EXPECT_EQ(history.back(a), a);
  EXPECT_EQ(history.forward(a), b);
  history.back(b);
  history.leave(a);
  EXPECT_EQ(history.forward(c), c);
}

std::vector<std::string> labels(TimeRange range, const WallClock* clock = nullptr) {
  std::vector<std::string> texts;
  for (const Tick& tick : ruler_ticks({range, 400}, 7, at(100s), clock)) texts.push_back(tick.label);
  return texts;
}

TEST(View, TheRulerHasRoundTimesWithTheDigitsThatDiffer) {
  EXPECT_THAT(labels({at(100s), at(107s)}),
              ElementsAre("0 s", "1 s", "2 s", "3 s", "4 s", "5 s", "6 s", "7 s"));
  EXPECT_THAT(labels({at(101s + 10us), at(101s + 70us)}),
              ElementsAre("1.000 02 s", "1.000 04 s", "1.000 06 s"));
  // 23:59:59 UTC, an hour east.
  const WallClock clock{.time = at(100s), .unix_ns = 86'399'000'000'000, .utc_offset_seconds = 3600};
  EXPECT_THAT(labels({at(100s), at(102s + 500ms)}, &clock), ElementsAre("00:59:59", "01:00:00", "01:00:01"));
}

}  // namespace
}  // namespace kreel::analyzer::timeline
