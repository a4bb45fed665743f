// What `kreel diff` must allow for: other lengths, rates, builds and gaps.
#include "analyzer/analyses/diff/diff.h"

#include <gmock/gmock.h>

#include "analyzer/analyses/common/portable_names.h"
#include "analyzer/render/flame_svg.h"
#include "analyzer/render/markdown.h"
#include "format/model/counter_notes.h"
#include "support/trace_builder.h"

namespace kreel::analyzer {
namespace {

using namespace std::chrono_literals;
using test::TraceBuilder;
using testing::HasSubstr;
using testing::IsEmpty;

// One CPU is sampled, and `choose` says which function each sample is in.
struct Sampled {
  Sampled(int hertz, Duration length, const std::function<std::string(int sample, Duration time)>& choose,
          Duration gap = {}, const std::string& caller = "main") {
    EventType& type = builder.declare("cpu-clock", "", EventSource::software);
    type.attributes.set("freq", std::to_string(hertz));
    type.attributes.set("stack");
    if (gap > 0s) builder.gap(1s, 1s + gap, 0, GapReason::paused);
    int sample = 0;
    for (Duration time = 1ms; time < length; time += Duration(1s) / hertz) {
      if (time < 1s || time > 1s + gap)
        builder.at(time).task(hertz, "server").stack({choose(sample++, time), caller}).add("cpu-clock");
    }
    reader.emplace(TraceReader::open(builder.finish(length)));
  }

  TraceBuilder builder;
  std::optional<TraceReader> reader;
};

Diff compare(const Sampled& before, const Sampled& after) {
  return DiffOptions().compare(*before.reader, &*after.reader);
}

auto one_in(int count, const std::string& name) {
  return [=](int sample, Duration) { return sample % count == 0 ? name : "other"; };
}

TEST(DiffOfSamples, AllowsForLengthRateAndTheCompilersSuffixes) {
  const Diff diff = compare({100, 20s, one_in(4, "hot.isra.0")}, {1000, 7s, one_in(4, "hot.constprop.3")});
  EXPECT_THAT(diff.changes.changes, IsEmpty());
  EXPECT_EQ(diff.changes.compared, 2U);
}

TEST(DiffOfSamples, AGapIsNotIdleTime) {
  EXPECT_THAT(compare({100, 20s, one_in(4, "hot")}, {100, 20s, one_in(4, "hot"), 12s}).changes.changes,
              IsEmpty());
}

TEST(DiffOfSamples, GivesEachSideItsShareOfACpu) {
  const Diff diff = compare({100, 20s, one_in(10, "hot")}, {500, 10s, one_in(2, "hot")});
  const FigureChange& first = diff.changes.changes.at(0);
  EXPECT_EQ(first.name, "hot");
  EXPECT_NEAR(first.before, 10, 0.2);
  EXPECT_NEAR(first.after, 50, 0.2);
  EXPECT_EQ(first.detail, "under main");
}

TEST(DiffOfSamples, TheFlameGraphColoursNoFunctionThatOnlyHasANewCaller) {
  const auto before = [](int sample, Duration) { return sample % 2 == 0 ? "moved" : "shrunk"; };
  const auto after = [](int sample, Duration) { return sample % 2 == 0 ? "moved" : "grown"; };
  const std::string picture =
      draw_flame_file(compare({100, 20s, before}, {100, 20s, after, 0s, "wrapper"}).profile(), {});
  EXPECT_THAT(picture, testing::ContainsRegex("box more1[^>]*><title>grown"));
  EXPECT_THAT(picture, testing::ContainsRegex("box label[^>]*><title>moved"));
}

TEST(DiffOfSamples, AFewSamplesOrOneBurstAreNoise) {
  EXPECT_THAT(compare({10, 5s, one_in(25, "hot")}, {10, 5s, one_in(8, "hot")}).changes.changes, IsEmpty());
  const auto burst = [](int, Duration time) { return time > 5s && time < 7s ? "checkpoint" : "other"; };
  EXPECT_THAT(compare({100, 20s, one_in(1, "other")}, {100, 20s, burst}).changes.changes, IsEmpty());
}

TEST(DiffOfSamples, TheTimeOfSwitchesMustDoubleAsTheirRateMust) {
  const auto changes = [](const std::string& function, int before, int after) {
    return compare({1000, 10s, one_in(before, function)}, {1000, 10s, one_in(after, function)})
        .changes.changes;
  };
  EXPECT_EQ(changes("hot", 7, 4).size(), 1U);
  EXPECT_THAT(changes("finish_task_switch", 7, 4), IsEmpty());
  EXPECT_EQ(changes("finish_task_switch", 9, 4).size(), 1U);
}

TEST(DiffOfSamples, SaysWhatItCouldNotCompareAndKeepsNamesAsText) {
  const Diff diff = compare({100, 20s, one_in(1, "other")}, {100, 20s, one_in(2, "a|b <img> @c|d")});
  const std::string text = to_markdown(diff.report());
  EXPECT_THAT(text, HasSubstr("| a\\|b &lt;img&gt; ` @c\\|d ` |"));
  EXPECT_THAT(text, HasSubstr("| allocation | both: it lacks the events"));
}

TEST(DiffOfAllocations, RanksStacksByTheirBytes) {
  const auto allocate = [](TraceBuilder& builder, uint64_t size) {
    builder.declare("kmem:kmalloc", "ptr bytes_alloc");
    builder.declare("kmem:kfree", "ptr");
    for (uint64_t i = 1; i <= 2000; ++i) {
      builder.at(i * 5ms).stack({"kmalloc_trace", i % 2 == 0 ? "grows" : "stays", "caller"});
      builder.add("kmem:kmalloc", {{"ptr", i << 20}, {"bytes_alloc", i % 2 == 0 ? size : 4096}})
          .add("kmem:kfree", {{"ptr", i << 20}});
    }
    return TraceReader::open(builder.finish(10s + 1ms));
  };
  TraceBuilder old, fresh;
  const TraceReader before = allocate(old, 1000), after = allocate(fresh, 8000);
  const std::vector<FigureChange> changes = DiffOptions().compare(before, &after).changes.changes;
  ASSERT_EQ(changes.size(), 1U);
  EXPECT_EQ(changes[0].name, "grows < caller");
  EXPECT_NEAR(changes[0].after, 800'000, 1000);
}

// How many changes there are when this counter of memory goes from 1 MiB to 200 MiB.
size_t changes_of_memory(const std::string& name, Duration length) {
  const auto hold = [&](TraceBuilder& builder, int64_t bytes) {
    builder.info.settings.set(counter_notes::kIntervalSetting, "1000000000");
    builder.add("kreel:counter", {{"group", "memory"}, {"name", name}, {"value", bytes}});
    for (Duration time{}; time < length; time += 1s)
      builder.at(time).add("kreel:counter", {{"group", "memory"}, {"name", "#"}, {"value", time / 1s}});
    return TraceReader::open(builder.finish(length));
  };
  TraceBuilder old, fresh;
  const TraceReader before = hold(old, 1 << 20), after = hold(fresh, 200 << 20);
  return DiffOptions().compare(before, &after).changes.changes.size();
}

TEST(DiffOfCounters, DirtyMemoryNeedsLongerThanOneCycleOfWriteback) {
  EXPECT_EQ(changes_of_memory("anon_bytes", 10s), 1U);
  EXPECT_EQ(changes_of_memory("dirty_bytes", 10s), 0U);
  EXPECT_EQ(changes_of_memory("dirty_bytes", 120s), 1U);
}

TEST(PortableNames, DropNumbersAndIdsButKeepWords) {
  EXPECT_EQ(portable_name("worker-12"), "worker-*");
  EXPECT_EQ(portable_name("md5sum"), "md5sum");
  EXPECT_EQ(portable_name("kworker/u8:2"), "kworker");
  EXPECT_EQ(portable_name("docker-3f2a9c1d77e0.scope"), "docker-*.scope");
  EXPECT_EQ(portable_name(Cgroup("/kubepods/x", "nginx", "web/shop-7d9f-x2xqz")), "web/*/nginx");
}

}  // namespace
}  // namespace kreel::analyzer
