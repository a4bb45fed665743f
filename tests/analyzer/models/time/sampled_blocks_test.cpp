#include <gmock/gmock.h>

#include "analyzer/models/time/causes.h"
#include "support/trace_builder.h"

namespace kreel::analyzer {
namespace {

using namespace std::chrono_literals;

TEST(SampledBlocks, OneWithoutAStackTakesThatOfItsNeighbourButNotOfADistantOne) {
  test::TraceBuilder made;
  made.declare(thread_notes::make_time_type());
  made.declare(thread_notes::make_sleep_type());
  for (int second = 1; second <= 8; ++second) {
    made.at(second * 1s);
    if (second == 8) made.stack({"submit_bio_wait", "ext4_sync_file"});
    made.add("kreel:thread_sleep", {{"state", int{'D'}}, {"samples", 1}, {"weight_ns", 1}});
    made.add("kreel:thread_time",
             {{"duration_ns", 1'000'000'000}, {"running_ns", 400'000'000}, {"runs", 9000}});
  }
  const TraceReader trace = TraceReader::open(made.finish(8s));
  Replay replay(trace, {});
  TimeModel& model = replay.model<TimeModel>();
  replay.run();
  model.refresh();
  const auto largest_in = [&](Duration begin) {
    const Time start = test::TraceBuilder::kStart + begin;
    return sum_by_kind(model.parts(model.accounts().front(), TimeWeights(TimeRange{start, start + 1s})))
        .front();
  };
  EXPECT_EQ(largest_in(6s).kind, TimeKind::disk);
  EXPECT_TRUE(largest_in(6s).is_inferred);
  EXPECT_FALSE(largest_in(7s).is_inferred);
  EXPECT_EQ(largest_in(1s).kind, TimeKind::unknown);

  // The task waited for the disk for 600 ms of each second, and the stated error must allow for that.
  const Time start = test::TraceBuilder::kStart;
  const auto causes =
      sum_by_kind(model.parts(model.accounts().front(), TimeWeights(TimeRange{start, start + 8s})));
  const TimeCause& disk = *std::ranges::find(causes, TimeKind::disk, &TimeCause::kind);
  EXPECT_GE(disk.time + disk.error, 8 * 600e6);
  // On a real machine, the kernel's account and the events differ by a microsecond for each run.
  EXPECT_GE(std::ranges::find(causes, TimeKind::on_cpu, &TimeCause::kind)->error, 8 * 9000 * 1e3);
}

TEST(SampledBlocks, AKindOfSleepIsNoLongerExactBesideASleepInAnUnknownPlace) {
  const std::vector<TimePart> parts{{.kind = TimeKind::idle, .state = TaskState::sleeping, .time = 1e9},
                                    {.kind = TimeKind::unknown,
                                     .state = TaskState::sleeping,
                                     .time = 3e9,
                                     .is_estimated = true,
                                     .variance = 1e7 * 1e7}};
  EXPECT_FALSE(sum_by_kind(std::span(parts).first(1)).front().is_estimated);
  const TimeCause idle = sum_by_kind(parts).back();
  EXPECT_EQ(idle.kind, TimeKind::idle);
  // All of that sleep may have been idle time, and it may have been two standard deviations longer.
  EXPECT_GE(idle.time + idle.error, 4.02e9);
}

TEST(Rivals, ATaskWhoseOnlyBlockNeverEndsUsesTheDisk) {
  test::TraceBuilder made;
  made.declare("sched:sched_switch", "prev_pid:s32 prev_state next_pid:s32");
  made.declare("sched:sched_waking", "pid:s32");
  made.at(1s).task(0, "idle").add("sched:sched_switch", {{"next_pid", 7}});
  made.at(2s).task(7, "reader").stack({"schedule", "submit_bio_wait"});
  made.add("sched:sched_switch", {{"prev_pid", 7}, {"prev_state", 2}});
  const TraceReader trace = TraceReader::open(made.finish(6s));
  Replay replay(trace, {});
  TimeModel& model = replay.model<TimeModel>();
  const Rivals& rivals = replay.model<Rivals>();
  replay.run();
  model.refresh();
  const Time start = test::TraceBuilder::kStart;
  const auto users = rivals.disk_users({"vda"}, {start + 3s, start + 5s});
  ASSERT_FALSE(users.empty());
  EXPECT_EQ(users.top()->task.tid, Tid{7});
}

}  // namespace
}  // namespace kreel::analyzer
