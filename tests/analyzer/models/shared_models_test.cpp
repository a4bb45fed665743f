// A replay builds each model once, and all of them keep the rule about gaps in one way.
#include <gmock/gmock.h>

#include "analyzer/models/heap/leak_tracker.h"
#include "analyzer/models/interrupts/interrupts.h"
#include "analyzer/replay/stack_cache.h"
#include "support/trace_builder.h"

namespace kreel::test {
namespace {

using namespace analyzer;
using namespace std::chrono_literals;

TEST(SharedModels, AModelIsMadeOnceForEachSetOfOptions) {
  const TraceReader trace = TraceReader::open(source_path("testdata/6.1/leak-exact/trace.kreel"));
  Replay replay(trace, {});
  const LeakTracker& first = replay.model<LeakTracker>(LeakOptions{});
  EXPECT_EQ(&replay.model<LeakTracker>(LeakOptions{}), &first);
  EXPECT_NE(&replay.model<LeakTracker>(LeakOptions{.min_age = 1s}), &first);
}

TEST(SharedModels, AGapOnOneCpuCutsOnlyTheInterruptsOfThatCpu) {
  TraceBuilder built;
  for (const char* name : {"irq:softirq_entry", "irq:softirq_exit"}) built.declare(name, "vec");
  for (const uint32_t cpu : {0U, 1U}) built.at(1ms).cpu(cpu).add("irq:softirq_entry", {{"vec", 3}});
  built.gap(2ms, 3ms, 1, GapReason::lost, Cpu{1});
  for (const uint32_t cpu : {0U, 1U}) built.at(4ms).cpu(cpu).add("irq:softirq_exit", {{"vec", 3}});
  const TraceReader trace = TraceReader::open(built.finish(5ms));
  Replay replay(trace, {});
  Interrupts& interrupts = replay.model<Interrupts>();
  std::vector<Cpu> paired;
  interrupts.on_span([&](const InterruptSpan& span) { paired.push_back(span.start.cpu); });
  replay.run();
  EXPECT_THAT(paired, testing::ElementsAre(Cpu{0}));
  EXPECT_EQ(interrupts.unpaired().cut, 1);
  EXPECT_EQ(interrupts.unpaired().ends, 1);
}

TEST(SharedModels, SampledEntriesAndExitsAreNeverPaired) {
  TraceBuilder built;
  for (const char* name : {"irq:softirq_entry", "irq:softirq_exit"})
    built.declare(name, "vec").attributes.set("period", "10");
  const TraceReader trace = TraceReader::open(built.finish(5ms));
  EXPECT_THAT(Replay(trace, {}).model<Interrupts>().types(), testing::IsEmpty());
}

TEST(BlindSpots, AnOfflineCpuHidesNothingOnTheOthers) {
  BlindSpots blind;
  blind.add({.begin = Time{1s}, .end = Time{9s}, .cpu = Cpu{1}, .reason = GapReason::offline});
  blind.add({.begin = Time{2s}, .end = Time{3s}, .cpu = Cpu{2}});
  EXPECT_TRUE(blind.hides(Cpu{1}, Time{9s}));
  EXPECT_FALSE(blind.hides(Cpu{0}, Time{3s}));
  EXPECT_TRUE(blind.hides(Time{3s}));
  EXPECT_FALSE(blind.hides(Time{4s}));
  blind.add({.begin = Time{4s}, .end = Time{5s}});
  EXPECT_TRUE(blind.hides(Cpu{7}, Time{5s}));
}

TEST(StackCache, EachOwnerHasItsOwnNumbersAndNoneOutlivesItsList) {
  const Stack first{.list = new_stack_list_id(), .number = 1},
      later{.list = new_stack_list_id(), .number = 1};
  StackCache one, other;
  one.put(first, 7);
  other.put(first, 8);
  one.put(Stack{}, 9);
  EXPECT_EQ(one.find(first), 7);
  EXPECT_EQ(other.find(first), 8);
  EXPECT_EQ(one.find(later), 0);
  EXPECT_EQ(one.find(Stack{}), 0);
}

}  // namespace
}  // namespace kreel::test
