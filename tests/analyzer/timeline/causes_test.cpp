// What the timeline says of why a thread waited, and what it keeps of a trace.
#include <gmock/gmock.h>

#include <filesystem>
#include <thread>

#include "analyzer/timeline/activity.h"
#include "analyzer/timeline/critical_path.h"
#include "analyzer/timeline/inspection.h"
#include "analyzer/timeline/outline.h"
#include "analyzer/timeline/row_list.h"
#include "analyzer/timeline/survey_cache.h"
#include "made_schedule.h"

namespace kreel::analyzer::timeline {
namespace {

using namespace std::chrono_literals;
using enum TaskState;
using testing::ElementsAre;
using testing::FieldsAre;

constexpr Time kBegin = test::TraceBuilder::kStart;

// 10 waits for 20, which first waits for 30, and then loses its CPU to 40 a hundred times.
class PreemptedWaker : public testing::Test {
 protected:
  static const std::string& write(test::ScheduleBuilder& made) {
    made.at(1ms, 1).switch_to(20, sleeping, 30, {"schedule", "pipe_read"});
    made.at(10ms, 0).switch_to(10, blocked, 0, {"schedule", "__mutex_lock"});
    made.at(30ms, 1).wake(30, 20);
    made.at(32ms, 1).switch_to(30, sleeping, 20);
    for (int i = 0; i < 100; ++i) {
      made.at(33ms + i * 3ms, 1).switch_to(20, runnable, 40);
      made.at(35ms + i * 3ms, 1).switch_to(40, runnable, 20);
    }
    made.at(340ms, 1).wake(20, 10);
    made.at(341ms, 0).switch_to(0, runnable, 10);
    return made.trace.finish(350ms);
  }

  test::ScheduleBuilder made;
  TraceReader trace = TraceReader::open(write(made));
  // Few slices, so that the short spans are merged and have to be read again.
  Survey survey{trace, {}, {}, {.cpu_slices = 40, .thread_slices = 40}};
  const ThreadTable& threads = *survey.tile->threads;
  Inspector inspector{trace, survey.tile.get()};
};

TEST_F(PreemptedWaker, ItsWakeupIsFoundBehindAnyNumberOfPreemptions) {
  const Inspection wait = inspector.longest_in({.tid = Tid{10}}, whole_range(trace));
  EXPECT_EQ(wait.span.value().kind, TimeKind::kernel_lock);
  const Inspection waker = inspector.span_at({.tid = wait.wakeup.value().waker.tid}, wait.wakeup->time);
  EXPECT_EQ(waker.wakeup.value().waker.tid, Tid{30});
  EXPECT_EQ(waker.wakeup->preempted, 200ms);
}

TEST_F(PreemptedWaker, AWaitForACpuSaysWhichAndWhoHadIt) {
  const InspectedSpan span = inspector.span_at({.tid = Tid{20}}, kBegin + 64ms).span.value();
  EXPECT_EQ(span.cpu, Cpu{1});
  ASSERT_EQ(span.holders.size(), 1U);
  EXPECT_EQ(span.holders[0].task.tid, Tid{40});
  EXPECT_EQ(span.holders[0].time, 2ms);
}

TEST_F(PreemptedWaker, TheCriticalPathAddsUpToTheWait) {
  const CriticalPath path =
      find_critical_path(trace, *survey.tile, threads.find(Tid{10}, kBegin), {kBegin + 10ms, kBegin + 340ms});
  std::vector<std::tuple<int, TaskState, Duration>> sums;
  for (const auto& [step, time] : sum_steps(path))
    sums.emplace_back(raw(threads[step.thread].task.tid), step.state, time);
  EXPECT_THAT(sums, ElementsAre(FieldsAre(20, runnable, 202ms), FieldsAre(20, running, 108ms),
                                FieldsAre(30, running, 20ms)));
}

TEST_F(PreemptedWaker, ThreadsAreOrderedAndHiddenByWhatTheyDoInARange) {
  const Survey exact(trace);
  RowList list;
  list.set_content({}, &exact);
  const std::vector<double> activity = activity_in(*exact.tile, {kBegin + 25ms, kBegin + 33ms});
  list.order_by(activity);
  list.hide_inactive(activity);
  const auto labels = [&] {
    std::vector<std::string> texts;
    for (const Row* row : list.scrolling()) texts.push_back(row->label);
    return texts;
  };
  EXPECT_THAT(labels(), ElementsAre("Threads", "t10", "t30", "t20"));
  list.hide_inactive({});
  list.set_filter("t10 t2 t4, -40", {});
  EXPECT_THAT(labels(), ElementsAre("Threads", "t10", "t20"));
}

TEST(SystemCallTracks, ACallHasItsNameArgumentsAndResultAtAnyZoom) {
  test::TraceBuilder made;
  made.info.architecture = "x86_64";
  made.declare("raw_syscalls:sys_enter", "id:s64 args:6");
  made.declare("raw_syscalls:sys_exit", "id:s64 ret:s64");
  for (int i = 0; i < 500; ++i) {
    const int number = i == 400 ? 202 : i < 390 ? 1 : 0;
    made.at(i * 1ms).add("raw_syscalls:sys_enter", {{"id", number}, {"args", 4096}});
    made.at(i * 1ms + 300us).add("raw_syscalls:sys_exit", {{"id", number}, {"ret", i == 400 ? -110 : 0}});
  }
  const TraceReader trace = TraceReader::open(made.finish(1s));
  const Survey survey(trace, {}, {}, {.thread_slices = 20});
  const Inspector inspector(trace, survey.tile.get());
  const Inspection found = inspector.at({{.tid = Tid{100}}, kBegin + 400100us, {}, Part::call});
  EXPECT_EQ(found.call.value().name, "futex");
  EXPECT_EQ(found.call->range, TimeRange(kBegin + 400ms, kBegin + 400300us));
  EXPECT_THAT(found.call->fields.front(), FieldsAre("address", "0x1000"));
  EXPECT_THAT(found.call->fields.back(), FieldsAre("result", "-110 (ETIMEDOUT)"));
  EXPECT_EQ(inspector.step(found, true, {}).value().call.value().range.begin, kBegin + 401ms);
  EXPECT_EQ(inspector.step(found, false, {}).value().call.value().range.begin, kBegin + 399ms);
}

TEST(DiskTracks, HaveEachPlantedRequestAtItsSpeed) {
  const TraceReader trace = TraceReader::open(test::source_path("testdata/6.1/latency-block/trace.kreel"));
  const Survey survey(trace);
  const DiskTracks& tracks = survey.tile->disk_tracks;
  ASSERT_THAT(tracks.disks, ElementsAre(testing::Field(&Disk::name, "nullb0")));
  // The scenario reads 25 times and writes 10 times, and the disk takes 20 ms.
  EXPECT_EQ(tracks.track(DiskId{0}, speed_of(20ms)).slices().size(), 35U);
  const Inspection slowest =
      Inspector(trace, survey.tile.get()).longest_in({.disk = DiskId{0}}, whole_range(trace));
  EXPECT_EQ(slowest.request.value().task.comm.view(), "dd");
}

TEST(Curves, PressureIsAPercentageAndACounterThatNeverMovesHasNoRow) {
  Survey survey({kBegin, kBegin + 1s});
  const auto tile = std::make_shared<TrackTile>();
  tile->threads = std::make_shared<ThreadTable>();
  survey.tile = tile;
  survey.counters.emplace_back("pressure", "cpu", CounterUnit::nanoseconds, true, 1s).add(kBegin, 985e6);
  survey.counters.emplace_back("pressure", "limit", CounterUnit::bytes, false, 1s).add(kBegin, 4096);
  EXPECT_EQ(survey.counters[0].format(985e6), "98.5%");
  RowList list;
  list.set_content({}, &survey);
  EXPECT_EQ(list.scrolling().back()->label, "cpu");
  list.set_filter("limit", {});
  EXPECT_EQ(list.scrolling().back()->label, "limit");
}

TEST(Drafts, ShowTheFirstPartOfTheTracksAsTheSurveyWill) {
  const test::MadeSchedule made(20'000);
  const TraceReader trace = TraceReader::open(made.builder.trace.path());
  std::shared_ptr<const Survey> draft;
  const auto keep_first_with_threads = [&](const std::shared_ptr<const Survey>& one) {
    if (!draft && one->tile->threads->size() > 0) draft = one;
  };
  // The pause makes sure that a draft is due at each step.
  int steps = 0;
  const auto slowly = [&](Time) { return ++steps < 8 && (std::this_thread::sleep_for(50ms), true); };
  const Survey cancelled(trace, slowly, {}, {.first_draft = {}}, keep_first_with_threads);
  ASSERT_TRUE(draft);
  EXPECT_LT(draft->reached.value(), made.event_times.back());
  const auto slices =
      draft->tile->track(draft->tile->threads->find(Tid{10}, kBegin), ThreadLane::states).slices();
  ASSERT_GT(slices.size(), 3U);
  EXPECT_EQ(slices[3].end, made.spans.at(10)[3].end);
}

class CachedSurvey : public testing::Test {
 protected:
  size_t entries() const {
    return static_cast<size_t>(std::distance(std::filesystem::directory_iterator(path), {}));
  }

  test::TempDir folder;
  const std::string path = folder / "cache";
  TraceReader trace = TraceReader::open(test::source_path("testdata/6.1/timeline-server/trace.kreel"));
  Survey survey{trace};
};

TEST_F(CachedSurvey, ComesBackWithItsTracksNamesAndFindings) {
  const SurveyCache cache(path);
  EXPECT_EQ(cache.load(trace, {}), nullptr);
  cache.store(trace, {}, survey);
  const TraceReader again = TraceReader::open(trace.name());
  const std::shared_ptr<const Survey> loaded = cache.load(again, {});
  ASSERT_NE(loaded, nullptr);
  const auto picture = [](const Survey& one) {
    RowList list;
    list.set_content({}, &one);
    list.set_filter("e", {});
    std::vector<std::tuple<std::string, std::string, Duration>> rows;
    for (const Row* row : list.scrolling()) {
      Duration time{};
      for (const Slice& slice : one.tile->track(row->thread, ThreadLane::calls).slices())
        time += slice.duration() * slice.who;
      rows.emplace_back(row->label, row->note, time);
    }
    return rows;
  };
  EXPECT_EQ(picture(*loaded), picture(survey));
  EXPECT_EQ(loaded->diagnosis.checks.size(), survey.diagnosis.checks.size());
  EXPECT_EQ(Inspector(again, loaded->tile.get())
                .longest_in({.disk = DiskId{0}}, whole_range(again))
                .request.value()
                .disk_name,
            "nullb0");
  EXPECT_EQ(cache.load(again, {.trace_only = true}), nullptr);
  EXPECT_EQ(std::filesystem::status(path).permissions(), std::filesystem::perms::owner_all);
}

TEST_F(CachedSurvey, IgnoresAnEntryWithADamagedByte) {
  const SurveyCache cache(path);
  cache.store(trace, {}, survey);
  const std::string entry = std::filesystem::directory_iterator(path)->path();
  const std::string intact = try_read_file(entry).value();
  for (size_t at = 0; at < intact.size(); at += 1 + at / 8) {
    std::string damaged = intact;
    damaged[at] ^= 0x40;
    test::write_file(entry, damaged);
    EXPECT_EQ(cache.load(trace, {}), nullptr) << at;
  }
  test::write_file(entry, intact);
  EXPECT_NE(cache.load(trace, {}), nullptr);
}

TEST_F(CachedSurvey, StaysWithinItsBoundAndIgnoresAnEntryThatIsCutShort) {
  SurveyCache(path).store(trace, {}, survey);
  const std::filesystem::path entry = *std::filesystem::directory_iterator(path);
  const uint64_t size = std::filesystem::file_size(entry);
  std::filesystem::resize_file(entry, size - 1);
  std::filesystem::last_write_time(entry, std::filesystem::last_write_time(entry) - 1h);
  const SurveyCache cache(path, size * 5 / 2);
  EXPECT_EQ(cache.load(trace, {}), nullptr);
  for (const char* root : {"a", "b"}) cache.store(trace, {.sysroot = root}, survey);
  EXPECT_EQ(entries(), 2U);
  EXPECT_FALSE(std::filesystem::exists(entry));
}

}  // namespace
}  // namespace kreel::analyzer::timeline
