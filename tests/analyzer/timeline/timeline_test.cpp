// What a timeline reads from a trace, against the schedule that the trace was made from.
#include <gmock/gmock.h>

#include "analyzer/timeline/inspection.h"
#include "analyzer/timeline/outline.h"
#include "analyzer/timeline/row_list.h"
#include "analyzer/timeline/tile_cache.h"
#include "format/base/error.h"
#include "made_schedule.h"
#include "support/paths.h"

namespace kreel::analyzer::timeline {
namespace {

using namespace std::chrono_literals;
using test::MadeSchedule;
using test::ScheduleBuilder;
using testing::ElementsAre;

constexpr Time kStart = test::TraceBuilder::kStart;

class LongSchedule : public testing::Test {
 protected:
  const ThreadTable& threads() const { return *survey.tile->threads; }

  MadeSchedule made{20'000};
  TraceReader trace = TraceReader::open(made.builder.trace.path());
  TimeRange all = whole_range(trace);
  Survey survey{trace, {}, {}, {.cpu_slices = 400, .thread_slices = 2000}};
};

TEST_F(LongSchedule, APartIsExactAlthoughItsSpansBeganLongBefore) {
  ASSERT_GT(survey.tile->thread_tracks.resolution(), 100us);
  for (int part = 0; part < 12; ++part) {
    const Time begin = all.begin + length(all) * part / 12;
    const TimeRange range{begin, begin + 2ms};
    const TrackTile tile = read_tile(trace, {.range = range}, survey.tile.get());
    for (const auto& [tid, spans] : made.spans) {
      std::vector<MadeSchedule::Span> expected, found;
      std::ranges::copy_if(spans, std::back_inserter(expected),
                           [&](const auto& span) { return range.touches(span.begin, span.end); });
      for (const Slice& slice :
           tile.track(threads().find(Tid{tid}, begin), ThreadLane::states).slices(range)) {
        if (!slice.ends_unseen) found.push_back({slice.begin, slice.end, slice.state});
      }
      EXPECT_TRUE(found == expected) << "part " << part << ", tid " << tid;
    }
  }
}

TEST_F(LongSchedule, APartReadsOnlyItsOwnTime) {
  const Time middle = all.begin + length(all) / 2;
  Time reached{};
  read_tile(trace, {.range = {middle, middle + 1ms}}, survey.tile.get(),
            [&](Time time) { return reached = time, true; });
  EXPECT_GT(reached, middle);
  EXPECT_LT(reached, middle + length(all) / 10);
}

TEST_F(LongSchedule, TheIndexAloneCountsTheEventsAndShowsEachCpusLoad) {
  const Outline outline(trace);
  EXPECT_EQ(outline.samples, made.event_times.size());
  EXPECT_THAT(outline.cpus, ElementsAre(Cpu{0}, Cpu{1}));
  EXPECT_GT(outline.load[1].slices().size(), 10U);
  const auto half = static_cast<double>(outline.samples) / 2;
  EXPECT_NEAR(outline.density.before(made.event_times[outline.samples / 2]), half, half / 20);
}

TEST_F(LongSchedule, TheCacheAsksOnlyWhileBlurredAndKeepsItsBound) {
  TileCache cache(100'000);
  cache.set_whole(survey.tile);
  const std::vector shown{ThreadId{0}};
  for (int part = 0; part < 30; ++part) {
    const Time begin = all.begin + length(all) * part / 31;
    const Viewport view{{begin, begin + 5ms}, 1000};
    const auto request = cache.missing(view, shown, shown, survey.density);
    ASSERT_TRUE(request);
    cache.add(std::make_shared<const TrackTile>(read_tile(trace, *request, survey.tile.get())));
    EXPECT_FALSE(cache.missing(view, shown, shown, survey.density));
    EXPECT_LE(cache.memory(), 100'000U);
  }
  EXPECT_EQ(cache.for_cpus({all.begin, all.begin + 1ms}), survey.tile.get());
}

TEST_F(LongSchedule, APageHoldsTheEventsOnBothSidesOfATime) {
  for (const size_t middle : {size_t{3}, size_t{20'000}, made.event_times.size() - 2}) {
    const EventPage page = read_events(trace, {}, made.event_times[middle], 50, 100);
    const size_t first = middle - std::min<size_t>(middle, 50),
                 end = std::min(middle + 100, made.event_times.size());
    ASSERT_EQ(page.rows.size(), end - first);
    EXPECT_EQ(page.anchor, middle - first);
    for (size_t i = first; i < end; ++i) EXPECT_EQ(page.rows[i - first].time, made.event_times[i]);
    EXPECT_EQ(page.has_earlier, first > 0);
    EXPECT_EQ(page.has_later, end < made.event_times.size());
  }
}

TEST_F(LongSchedule, SteppingVisitsEachSpanInsideMergedSlices) {
  const Inspector inspector(trace, survey.tile.get());
  const auto& spans = made.spans[10];
  Inspection at = inspector.span_at({.tid = Tid{10}}, spans[500].begin);
  for (size_t i = 500; i < 506; ++i) {
    ASSERT_EQ(at.span.value().range, TimeRange(spans[i].begin, spans[i].end));
    at = inspector.step(at, true, {}).value();
  }
  EXPECT_EQ(inspector.step(at, false, {}).value().span.value().range.begin, spans[505].begin);
}

// 30 wakes 20, which wakes 10. That is preempted once.
const std::string& wake_chain(ScheduleBuilder& made) {
  using enum TaskState;
  made.at(1ms, 0).switch_to(10, blocked, 0, {"schedule", "wait_for_disk"});
  made.at(2ms, 1).switch_to(20, sleeping, 30, {"schedule", "read_pipe"});
  made.at(3ms, 1).wake(30, 20, {"try_to_wake_up", "write_pipe"});
  made.at(4ms, 1).switch_to(30, sleeping, 20);
  made.at(5ms, 1).wake(20, 10, {"try_to_wake_up", "end_io"});
  made.at(6ms, 0).switch_to(0, runnable, 10);
  made.at(7ms, 0).switch_to(10, runnable, 40);
  made.at(8ms, 0).switch_to(40, sleeping, 10);
  return made.trace.finish(10ms);
}

TEST(Inspection, ASleepHasItsStackAndItsWakersCanBeFollowedBack) {
  ScheduleBuilder made;
  const TraceReader trace = TraceReader::open(wake_chain(made));
  const Survey survey(trace);
  const Inspector inspector(trace, survey.tile.get());
  const Inspection sleep = inspector.span_at({.tid = Tid{10}}, kStart + 3ms);
  EXPECT_EQ(sleep.span.value().state, TaskState::blocked);
  EXPECT_EQ(sleep.span->stack.at(1).name, "wait_for_disk");
  EXPECT_EQ(sleep.wakeup.value().stack.at(1).name, "end_io");
  EXPECT_EQ(sleep.wakeup->ran, kStart + 6ms);
  const Inspection waker = inspector.span_at({.tid = sleep.wakeup->waker.tid}, sleep.wakeup->time);
  EXPECT_EQ(waker.wakeup.value().waker.tid, Tid{30});

  const Inspection after_preemption = inspector.span_at({.cpu = Cpu{0}}, kStart + 9ms);
  EXPECT_FALSE(after_preemption.span.value().is_whole);
  EXPECT_EQ(after_preemption.wakeup.value().time, kStart + 5ms);
}

TEST(EventSearch, FindsByTaskFunctionOrSelector) {
  ScheduleBuilder made;
  const TraceReader trace = TraceReader::open(wake_chain(made));
  const auto times = [&](const std::string& search) {
    std::vector<Duration> found;
    for (const EventRow& row : read_events(trace, {.search = search}, kEndOfTime, 10, 0).rows)
      found.push_back(row.time - kStart);
    return found;
  };
  EXPECT_THAT(times("T30"), ElementsAre(3ms, 4ms));
  EXPECT_THAT(times("_pipe"), ElementsAre(2ms, 3ms));
  EXPECT_THAT(times("sched:sched_switch/prev_state == 2/"), ElementsAre(1ms));
  EXPECT_THAT(times("kworker/0:1"), ElementsAre());
  EXPECT_THROW(times("sched:sched_swich"), UsageError);
}

TEST(Survey, NothingIsDrawnAcrossALossAndTheLossIsKept) {
  ScheduleBuilder made;
  made.trace.declare("irq:irq_handler_entry", "irq");
  made.trace.declare("irq:irq_handler_exit", "irq");
  made.at(1ms).switch_to(0, TaskState::runnable, 10);
  made.trace.at(2ms)
      .add("irq:irq_handler_entry")
      .at(2100us)
      .add("irq:irq_handler_exit")
      .at(2900us)
      .add("irq:irq_handler_entry");
  made.trace.gap(3ms, 5ms, 12, GapReason::lost, Cpu{0}).at(5500us).add("irq:irq_handler_exit");
  made.at(6ms).switch_to(10, TaskState::sleeping, 0);
  const TraceReader trace = TraceReader::open(made.trace.finish(7ms));
  const Survey survey(trace);
  EXPECT_EQ(survey.tile->track(Cpu{0}, CpuLane::tasks).at(kStart + 4ms), nullptr);
  EXPECT_TRUE(survey.tile->track(Cpu{0}, CpuLane::tasks).at(kStart + 2ms)->ends_unseen);
  const auto interrupts = survey.tile->track(Cpu{0}, CpuLane::hard_irqs).slices();
  ASSERT_EQ(interrupts.size(), 1U);
  EXPECT_EQ(interrupts[0].duration(), 100us);
  const Outline outline(trace);
  EXPECT_NE(outline.gaps.on(Cpu{0}).at(kStart + 4ms), nullptr);
  EXPECT_EQ(outline.gaps.on(Cpu{1}).at(kStart + 4ms), nullptr);
}

TEST(Survey, OutstandingMemoryRisesAndFallsWithAllocationsAndFrees) {
  test::TraceBuilder made;
  made.declare("kmem:kmalloc", "ptr bytes_alloc");
  made.declare("kmem:kfree", "ptr");
  made.at(1ms).add("kmem:kmalloc", {{"ptr", 0x1000}, {"bytes_alloc", 64}});
  made.at(2ms).add("kmem:kmalloc", {{"ptr", 0x2000}, {"bytes_alloc", 512}});
  made.at(3ms).add("kmem:kfree", {{"ptr", 0x2000}});
  made.at(4ms).add("kmem:kmalloc", {{"ptr", 0x1000}, {"bytes_alloc", 32}});
  const Survey survey(TraceReader::open(made.finish(5ms)));
  std::vector<double> values;
  for (const Curve::Point& point : survey.outstanding.value().points()) values.push_back(point.last);
  EXPECT_THAT(values, ElementsAre(64, 576, 64, 32));
}

TEST_F(LongSchedule, TimeOnACpuIsALowerBoundOnlyIfSwitchesAreMissing) {
  EXPECT_EQ(threads().describe_on_cpu(2s), "2.00 s on a CPU");
  const Survey sampled(TraceReader::open(test::source_path("testdata/6.1/budget-levels/floor.kreel")));
  EXPECT_EQ(sampled.tile->threads->describe_on_cpu(2s), "at least 2.00 s on a CPU");
}

TEST(Rows, ThreadsAreGroupedByProcessAndCanBeCollapsedPinnedAndFiltered) {
  test::TraceBuilder made;
  made.declare("test:tick", "n");
  made.at(1ms).task(10, "db").add("test:tick").task(11, "writer", 10).add("test:tick").add("test:tick");
  made.task(20, "old").add("test:tick").at(3ms).task(20, "new", 20, 2ms).add("test:tick");
  const Survey survey(TraceReader::open(made.finish(5ms)));
  RowList list;
  list.set_content(std::array{Cpu{0}}, &survey);
  const auto labels = [&] {
    std::vector<std::string> texts;
    for (const Row* row : list.scrolling()) texts.push_back(row->label);
    return texts;
  };
  EXPECT_THAT(labels(), ElementsAre("CPUs", "CPU 0", "Threads", "db 10", "db", "writer", "old", "new"));
  const Row& writer = *list.scrolling()[5];
  list.toggle_collapsed(*list.scrolling()[3]);
  list.toggle_pinned(*list.find(Cpu{0}));
  EXPECT_THAT(labels(), ElementsAre("Threads", "db 10", "old", "new"));
  list.reveal(writer);
  list.set_filter("WRIT, new", {});
  EXPECT_THAT(labels(), ElementsAre("Threads", "db 10", "writer", "new"));
  EXPECT_EQ(list.pinned().size(), 1U);
}

}  // namespace
}  // namespace kreel::analyzer::timeline
