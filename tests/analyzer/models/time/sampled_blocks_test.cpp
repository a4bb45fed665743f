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
}

}  // namespace
}  // namespace kreel::analyzer
