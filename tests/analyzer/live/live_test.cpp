#include <gmock/gmock.h>

#include "analyzer/live/history_reader.h"
#include "analyzer/live/live_arguments.h"
#include "analyzer/live/snapshot_planner.h"
#include "analyzer/replay/replay.h"
#include "format/base/strings.h"
#include "format/file/write/trace_writer.h"
#include "format/model/scope_children.h"

namespace kreel {

using namespace analyzer;

namespace {

using namespace std::chrono_literals;

// "what the command gets | what the recorder gets besides its constant options"
std::string divide(std::string_view line, const std::vector<std::string>& own, const RecordingNeeds& needs) {
  Options options;
  options.flag("-D", "", [](std::string_view) {});
  for (const std::string& names : own) {
    names.starts_with('-') ? options.value(names, "", "", {}) : options.argument(names, "", {});
  }
  const std::vector<std::string_view> views = split(line, ' ');
  const std::vector<std::string> words(views.begin(), views.end());
  const LiveArguments divided(words, options);
  const std::vector<std::string> recorder = divided.for_recorder(needs);
  return join(divided.for_command(), " ") + " | " + join(std::span(recorder).subspan(5), " ");
}

TEST(LiveArguments, WhatTheCommandDoesNotKnowIsTheRecorders) {
  EXPECT_EQ(
      divide("-aDgi1s -p 12 --pid=13 -F99 -e a:b --filter x>1 -- ls -i --pid", {"-i", "--pid"}, {"sched"}),
      "-D -i 1s --pid 13 | --preset sched -a -g -p 12 -F 99 -e a:b --filter x>1 -- ls -i --pid");
  EXPECT_EQ(divide("-d 5s -a x.lua", {"SCRIPT"}, {.selectors = {"a:b"}}), "x.lua | -d 5s -a --event=a:b");
}

TEST(LiveArguments, EventsAndPresetsTakeThePlaceOfThePreset) {
  EXPECT_EQ(divide("-e a:b --filter x>1", {"-e,--event"}, {"profile"}), "-e a:b/x>1/ | --event=a:b/x>1/");
  EXPECT_EQ(divide("--preset malloc", {}, {"kmemleak"}), " | --preset malloc");
}

TEST(LiveArguments, AnOptionOfTheChosenPresetIsForBoth) {
  EXPECT_EQ(divide("--alloc a:b", {"--alloc"}, {"kmemleak"}), "--alloc a:b | --preset kmemleak --alloc a:b");
  EXPECT_EQ(divide("--alloc a:b", {"--alloc"}, {"sched"}), "--alloc a:b | --preset sched");
}

TEST(LiveArguments, CountersAndMapsAreReadAsOftenAsTheyAreReported) {
  EXPECT_EQ(divide("-i 200ms", {"-i"}, {"stat"}), "-i 200ms | --preset stat --count-interval 200ms");
  EXPECT_EQ(divide("--count-interval 50ms -i 1ms", {"-i"}, {"stat"}),
            "-i 1ms | --preset stat --count-interval 10ms --count-interval 50ms");
  EXPECT_EQ(divide("--bpf=a.o -i 2h", {"-i"}, {}), "-i 2h | --bpf-interval 1h --bpf a.o");
}

TEST(LiveArguments, MistakesAreRefused) {
  for (const char* line : {"-a trace.kreel", "--flight", "--max-size=1G", "--filter x>1", "-e", "-e a:b/("})
    EXPECT_THROW(divide(line, {"-e,--event"}, {}), UsageError) << line;
}

// The seconds at which the causes of snapshots end, for outliers of these milliseconds at these seconds.
std::vector<int64_t> snapshots_of(const std::vector<std::pair<int, int>>& outliers) {
  const SnapshotOptions options;
  SnapshotPlanner planner(options);
  std::vector<int64_t> causes;
  const auto reach = [&](Time time) {
    if (planner.waiting() && time >= planner.waiting()->range.end)
      causes.push_back(planner.take().cause.end.time_since_epoch() / 1s);
  };
  for (const auto& [second, milliseconds] : outliers) {
    const Time end{second * 1s};
    reach(end);
    planner.add({.start = end - milliseconds * 1ms, .end = end});
  }
  reach(kEndOfTime);
  return causes;
}

TEST(SnapshotPlanner, ABurstGetsOneHoweverLongItIs) {
  std::vector<std::pair<int, int>> burst;
  for (int second = 1; second < 600; ++second) burst.emplace_back(second, 50);
  EXPECT_THAT(snapshots_of(burst), testing::ElementsAre(1));
  burst.emplace_back(610, 20);
  EXPECT_THAT(snapshots_of(burst), testing::ElementsAre(1, 610));
}

TEST(SnapshotPlanner, ATrickleHidesNoSpike) {
  EXPECT_THAT(snapshots_of({{1, 20}, {6, 500}, {11, 30}, {16, 500}, {21, 30}, {26, 600}}),
              testing::ElementsAre(1, 16));
}

TEST(SegmentHistory, KeepsTheNewestSegmentsWithinItsCapacity) {
  constexpr uint64_t kCapacity = 20'000;
  SegmentHistory history(kCapacity);
  TraceWriter writer(history, {}, {.segment_duration = 10s});
  for (int second = 1; second <= 1005; ++second) {
    writer.advance(Time{second * 1s});
    writer.flush();
    ASSERT_LE(history.memory(), kCapacity);
  }
  const TraceStatus all = read_history(history, Time{}).status();
  EXPECT_GT(all.begin, Time{800s});
  EXPECT_LT(all.begin, Time{950s});
  EXPECT_EQ(all.end, Time{1005s});
  EXPECT_EQ(all.damage_count, 0);
  EXPECT_EQ(read_history(history, Time{995s}).status().begin, Time{990s});
}

TEST(SegmentHistory, ASegmentNamesTheChildrenThatLiveFromBeforeIt) {
  SegmentHistory history(1 << 20);
  TraceWriter writer(history, {.scope = {.pids = {Pid{10}}}});
  const auto start = [&](int32_t pid, int32_t tid, uint64_t parent) {
    const std::array values{parent, parent};
    writer.add_note(Note::task_start, Time{1s}, {Pid{pid}, Tid{tid}}, {values.data()});
  };
  const auto exit = [&](int32_t pid, Duration time) {
    writer.add_note(Note::task_exit, Time{time}, {Pid{pid}, Tid{pid}});
  };
  start(11, 11, 10);
  start(12, 12, 11);  // outlives its parent
  start(13, 13, 10);
  start(13, 14, 13);  // outlives its first thread
  start(15, 15, 10);  // ends after the next segment begins
  start(20, 20, 1);
  exit(11, 2s);
  exit(13, 2s);
  exit(15, 6s);
  writer.advance(Time{5s});
  writer.close_segment();
  writer.advance(Time{9s});
  writer.flush();
  EXPECT_THAT(earlier_children(read_history(history, Time{}).info()), testing::IsEmpty());
  EXPECT_THAT(earlier_children(read_history(history, Time{8s}).info()),
              testing::ElementsAre(Pid{12}, Pid{13}, Pid{15}));
}

TEST(SegmentHistory, ALaterSegmentWarnsOfChildrenThatItCannotName) {
  const auto warnings = [](int32_t children, std::optional<Duration> exit, Duration from) {
    SegmentHistory history(10'000'000);
    TraceWriter writer(history, {.scope = {.pids = {Pid{10}}}});
    const std::array<uint64_t, 2> parent{10, 10};
    for (int32_t pid = 100; pid < 100 + children; ++pid) {
      writer.add_note(Note::task_start, Time{1s}, {Pid{pid}, Tid{pid}}, {parent.data()});
      if (exit) writer.add_note(Note::task_exit, Time{*exit}, {Pid{pid}, Tid{pid}});
    }
    writer.advance(Time{5s});
    writer.close_segment();
    writer.advance(Time{9s});
    writer.flush();
    return texts_of(Replay(read_history(history, Time{from}), {}).warnings());
  };
  const auto warns = testing::Contains(testing::HasSubstr("too many children"));
  EXPECT_THAT(warnings(4096, std::nullopt, 8s), testing::Not(warns));
  EXPECT_THAT(warnings(4097, std::nullopt, 8s), warns);
  EXPECT_THAT(warnings(4097, std::nullopt, 0s), testing::Not(warns)) << "the first segment has their forks";
  EXPECT_THAT(warnings(4097, 2s, 8s), testing::Not(warns)) << "they ended before the segment";
  EXPECT_THAT(warnings(4097, 6s, 8s), warns);
}

TEST(SegmentHistory, ASegmentThatIsTooLargeIsDropped) {
  SegmentHistory history(5'000);
  TraceWriter writer(history, {});
  for (int second = 1; second <= 100; ++second) {
    writer.advance(Time{second * 1s});
    writer.flush();
  }
  EXPECT_EQ(history.memory(), 0);
  EXPECT_THROW(read_history(history, Time{}), Error);
}

}  // namespace
}  // namespace kreel
