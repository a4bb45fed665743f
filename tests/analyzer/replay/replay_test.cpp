#include <gmock/gmock.h>

#include "analyzer/analyses/common/analysis.h"
#include "analyzer/results/calendar.h"
#include "format/recording/selectors/filter.h"
#include "support/trace_builder.h"

namespace kreel::test {

using namespace analyzer;

namespace {

using namespace std::chrono_literals;
using testing::ElementsAre;

constexpr Time kStart = TraceBuilder::kStart;

TEST(Replay, WhatPairsEventsDoesNotSeeTheEdges) {
  TraceBuilder built;
  built.declare("test:event", "");
  built.gap(0ms, 2ms, 0, GapReason::edge, Cpu{1}).gap(8ms, 10ms, 0, GapReason::edge);
  for (const auto time : {1ms, 2ms, 3ms, 7ms, 8ms}) built.at(time).add("test:event");
  const TraceReader trace = TraceReader::open(built.finish(10ms));

  Replay replay(trace, {});
  std::vector<Duration> paired, all;
  replay.on(trace.info().types[0], [&](const Event& event) { paired.push_back(event.time - kStart); });
  replay.on(
      trace.info().types[0], [&](const Event& event) { all.push_back(event.time - kStart); }, Edges::include);
  replay.on_gap([](const Gap&) { ADD_FAILURE() << "an edge is no loss"; });
  replay.run();

  EXPECT_THAT(paired, ElementsAre(3ms, 7ms));
  EXPECT_THAT(all, ElementsAre(1ms, 2ms, 3ms, 7ms, 8ms));
  EXPECT_EQ(replay.observed_begin(), kStart + 2ms);
  EXPECT_EQ(replay.observed_end(), kStart + 8ms);
  EXPECT_THAT(texts_of(replay.warnings()), ElementsAre());
}

TEST(Replay, EachSubscriberGetsTheFieldsThatItReads) {
  TraceBuilder built;
  built.declare("test:event", "first second name:string last");
  built.at(1ms).add("test:event", {{"first", 1}, {"second", 2}, {"name", "one"}, {"last", 4}});
  built.at(2ms).add("test:event", {{"first", 5}, {"second", 6}, {"name", "two"}, {"last", 8}});
  const TraceReader trace = TraceReader::open(built.finish(10ms));
  const EventType& type = trace.info().types[0];
  const Field* first = type.find_integer("first");
  const Filter filter("name == \"two\" && last == 8 && cpu == 0", type);
  FieldsRead filtered;
  filter.list_fields(filtered);

  Replay replay(trace, {});
  std::vector<uint64_t> firsts;
  std::vector<bool> passes;
  replay.on(type, {first, nullptr},
            [&](const Event& event) { firsts.push_back(event.record.integer(*first)); });
  replay.on(type, filtered, [&](const Event& event) { passes.push_back(filter.matches(event)); });
  replay.run();
  EXPECT_THAT(firsts, ElementsAre(1, 5));
  EXPECT_THAT(passes, ElementsAre(false, true));
}

TEST(Replay, AnUnfinishedTraceIsObservedUpToItsLastWatermark) {
  TraceBuilder built;
  built.declare("test:event", "");
  built.at(1ms).add("test:event").at(6ms).add("test:event");
  built.writer().advance(kStart + 5ms);
  built.writer().flush();
  const TraceReader trace = TraceReader::open(built.path());

  Replay replay(trace, {});
  int paired = 0;
  replay.on(trace.info().types[0], [&](const Event&) { ++paired; });
  replay.run();
  EXPECT_EQ(paired, 1);
  EXPECT_EQ(replay.observed_end(), kStart + 5ms);
  EXPECT_THAT(texts_of(replay.warnings()),
              ElementsAre(testing::HasSubstr("unfinished"), testing::HasSubstr("left out 1 event")));
}

TEST(StackTable, AStackKeepsItsIdAcrossSegments) {
  TraceBuilder built;
  built.declare("test:event", "");
  built.at(1ms).stack({"inner", "outer"}).add("test:event").stack({"other", "outer"}).add("test:event");
  built.writer().close_segment();
  built.at(2ms).stack({"other", "outer"}).add("test:event").stack({"inner", "outer"}).add("test:event");
  const TraceReader trace = TraceReader::open(built.finish(3ms));

  Replay replay(trace, {});
  std::vector<StackId> ids;
  replay.on(trace.info().types[0],
            [&](const Event& event) { ids.push_back(replay.stacks().keep(event.stack)); });
  replay.run();
  ASSERT_EQ(ids.size(), 4u);
  EXPECT_NE(ids[0], ids[1]);
  EXPECT_EQ(ids[0], ids[3]);
  EXPECT_EQ(ids[1], ids[2]);
  EXPECT_EQ(fold(replay.name(ids[0])), "outer;inner");
}

TEST(Calendar, ReadsWhatItPrintsAndTimesOfDay) {
  // 2026-03-01 23:59:58 in a zone one hour east of UTC.
  const WallClock clock{kStart, 1'772'405'998'000'000'000, 3600, "CET"};
  EXPECT_EQ(format_wall_time(clock, kStart + 250ms), "2026-03-01 23:59:58.250 +01:00 (CET)");
  for (const char* text : {"2026-03-02 00:00:01.5 +01:00 (CET)", "2026-03-01T23:00:01.5Z",
                           "2026-03-02T00:00:01.5", "00:00:01.5", "23:00:01.500 UTC"}) {
    EXPECT_EQ(parse_wall_time(clock, text, kStart), kStart + 3500ms) << text;
  }
  EXPECT_EQ(parse_wall_time(clock, "23:59", kStart + 1min), kStart - 58s);
  EXPECT_THROW(parse_wall_time(clock, "01/02/2026 10:00", kStart), UsageError);
  EXPECT_THROW(parse_wall_time({}, "10:00", kStart), UsageError);
}

}  // namespace
}  // namespace kreel::test
