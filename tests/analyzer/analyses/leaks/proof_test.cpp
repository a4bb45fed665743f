// What a trace proves, and what it leaves uncertain.
#include "analyzer/analyses/common/analysis.h"
#include "analyzer/analyses/leaks/leak_findings.h"
#include "heap_trace.h"

namespace kreel::test {

using namespace analyzer;

namespace {

using namespace std::chrono_literals;
using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::UnorderedElementsAre;

struct Leaks : testing::Test, HeapTrace {
  std::vector<std::string> answer(const LeakOptions& options = {}, const Selection& selection = {}) {
    summary = summarize(trace.finish(10s), options, selection);
    return rows(summary);
  }
  void lose(Duration time, std::string_view name, uint64_t count) {
    const Time at = TraceBuilder::kStart + time;
    trace.writer().add_gap({at, at + 1ms, Cpu{0}, GapReason::lost, count, {{type(name).id, count}}});
  }
  void see_hidden_frees() {
    trace.declare("kprobe:kvfree_call_rcu", "head object");
    trace.declare("kprobe:kmem_cache_free_bulk", "count objects:64");
  }

  LeakSummary summary;
};

TEST_F(Leaks, YoungObjectsAreUncertain) {
  alloc(1s, 1, "f");
  alloc(9900ms, 2, "f");
  EXPECT_THAT(answer(), ElementsAre("f 1", "f 1 young"));
  EXPECT_THAT(rows(summarize(trace.path(), {.min_age = 0s})), ElementsAre("f 2"));
  EXPECT_THAT(rows(summarize(trace.path(), {.min_age = 20s})), ElementsAre("f 2 young"));
}

TEST_F(Leaks, AnObjectIsYoungWhileItsStacksOthersLivedLongerUnlessAnAgeIsGiven) {
  alloc(1s, 1, "timer");
  free(6s, 1);
  alloc(7s, 2, "timer");
  EXPECT_THAT(answer(), ElementsAre("timer 1 young"));
  EXPECT_THAT(rows(summarize(trace.path(), {.min_age = 1s})), ElementsAre("timer 1"));
}

TEST_F(Leaks, OnlyObjectsThatLiveAcrossALossAreUncertain) {
  alloc(1s, 1, "before");
  trace.gap(2s, 3s, 5);
  alloc(2500ms, 2, "during");
  alloc(4s, 3, "after");
  EXPECT_THAT(answer(), UnorderedElementsAre("after 1", "before 1 loss", "during 1 loss"));
}

TEST_F(Leaks, SurvivorsThatFarOutnumberALossStayAsALowerBound) {
  alloc_many(1s, 0, 99, "big");
  alloc(1s, 99, "big", 4096);
  alloc_many(1s, 100, 15, "small");
  trace.gap(9s, 9s, 10);
  EXPECT_THAT(answer(), UnorderedElementsAre("big 90", "big 10 loss", "small 15 loss"));
  EXPECT_TRUE(summary.leaks.at(0).is_lower_bound);
  EXPECT_EQ(summary.leaks.at(0).bytes, 90 * 64) << "the lost frees may have been of the largest objects";
}

TEST_F(Leaks, AnEarlyFloodOfLossesDoesNotCountAgainstLaterObjects) {
  alloc(1s, 1000, "f");
  trace.gap(2s, 2s, 1'000'000);
  alloc_many(3s, 0, 100, "f");
  trace.gap(9s, 9s, 2);
  EXPECT_THAT(answer(), ElementsAre("f 98", "f 3 loss"));
}

TEST(LeakGaps, EveryUncountedGapThatMayHoldAFreeProvesNothing) {
  for (const GapReason reason :
       {GapReason::lost, GapReason::throttled, GapReason::probe_missed, GapReason::paused, GapReason::offline,
        GapReason::damaged, GapReason::cut, GapReason::side_band}) {
    HeapTrace heap;
    heap.alloc_many(1s, 0, 50, "f");
    heap.trace.gap(2s, 3s, 0, reason);
    EXPECT_THAT(rows(summarize(heap.trace.finish(10s))),
                ElementsAre(reason == GapReason::side_band ? "f 50" : "f 50 loss"))
        << to_string(reason);
  }
}

TEST_F(Leaks, LosingAllocationsOrOtherEventsCastsNoDoubt) {
  trace.declare("sched:sched_switch", "next_pid");
  alloc(1s, 1, "f");
  lose(2s, "sched:sched_switch", 1000);
  lose(3s, "kmem:kmalloc", 1000);
  EXPECT_THAT(answer(), ElementsAre("f 1"));
  EXPECT_TRUE(summary.leaks.at(0).is_lower_bound);
}

TEST_F(Leaks, ALostBulkFreeCountsAsAWholeArray) {
  see_hidden_frees();
  alloc_many(1s, 0, 300, "f");
  lose(2s, "kprobe:kmem_cache_free_bulk", 1);
  EXPECT_THAT(answer(), ElementsAre("f 236", "f 64 loss"));
}

TEST_F(Leaks, AReusedAddressShowsAHiddenFreeEvenToAnUnselectedTask) {
  alloc_many(1s, 0, 3, "hidden");
  trace.task(7, "other");
  alloc(2s, 0, "next");
  EXPECT_THAT(answer({}, {.pids = {Pid{100}}}), ElementsAre("hidden 2 hidden-free"));
}

TEST_F(Leaks, ReuseAcrossALossShowsNoHiddenPath) {
  alloc(1s, 0, "f");
  trace.gap(2s, 2s, 1);
  alloc_many(3s, 0, 3, "f");
  EXPECT_THAT(answer(), ElementsAre("f 3"));
}

TEST_F(Leaks, KfreeRcuIsReadInBothFormsAndMayBeFollowedByAFree) {
  see_hidden_frees();
  alloc_many(1s, 0, 4, "f");
  trace.at(2s).add("kprobe:kvfree_call_rcu", {{"head", address(0) + 24}, {"object", 24}});
  trace.add("kprobe:kvfree_call_rcu", {{"head", address(1)}, {"object", 0}});
  trace.add("kprobe:kvfree_call_rcu", {{"head", 0}, {"object", address(2)}});
  trace.add("kprobe:kvfree_call_rcu", {{"head", address(3) + 8}, {"object", address(3)}});
  free(3s, 0);
  EXPECT_THAT(answer(), IsEmpty());
  EXPECT_EQ(summary.frees, 4);
  EXPECT_THAT(texts_of(summary.warnings), IsEmpty());
}

TEST(LeakCoverage, FreesThatWereLeftOutProveNothingAndTheWarningSaysWhy) {
  const std::vector<std::pair<std::string, std::function<void(HeapTrace&)>>> cases{
      {"some tasks", [](HeapTrace& heap) { heap.trace.info.scope.pids = {Pid{100}}; }},
      {"some CPUs", [](HeapTrace& heap) { heap.trace.info.scope.cpus = {Cpu{0}}; }},
      {"filtered", [](HeapTrace& heap) { heap.type("kmem:kfree").filter = "common_pid == 5"; }},
      {"filtered", [](HeapTrace& heap) { heap.type("kmem:kfree").filter = "!(ptr & 0xf000)"; }},
      {"filtered",
       [](HeapTrace& heap) {
         heap.type("kmem:kfree").filter = heap.type("kmem:kmalloc").filter = "CPU == 0";
       }},
      {"sampled", [](HeapTrace& heap) { heap.type("kmem:kfree").attributes.set("period", "10"); }},
      {"kmem:kfree was not recorded", [](HeapTrace& heap) { heap.type("kmem:kfree").name = "other:event"; }}};
  for (const auto& [why, spoil] : cases) {
    HeapTrace heap;
    spoil(heap);
    heap.alloc(1s, 1, "f");
    const LeakSummary summary = summarize(heap.trace.finish(10s));
    EXPECT_THAT(rows(summary), ElementsAre("f 1 frees-not-recorded")) << why;
    EXPECT_THAT(texts_of(summary.warnings), Contains(HasSubstr(why)));
  }
}

TEST_F(Leaks, FreesOfTheWholeMachineServeANarrowScope) {
  trace.info.scope = {.cpus = {Cpu{0}}, .pids = {Pid{100}}};
  type("kmem:kfree").whole_machine = type("kmem:kmem_cache_free").whole_machine = true;
  alloc(1s, 1, "f");
  EXPECT_THAT(answer(), ElementsAre("f 1"));
}

TEST_F(Leaks, SampledObjectsAreScaledByTheBitsThatTheirAlignmentLeavesFree) {
  type("kmem:kmalloc").filter = "(!(ptr & 0xf000)) && (bytes_alloc >= 8)";
  type("kmem:kfree").filter = "(ptr != 0) && (!(ptr & 0xf000))";
  alloc(1s, 0, "small", 192);
  alloc(1s, 0x100, "large", 16384);
  EXPECT_THAT(answer(), ElementsAre("large 4", "small 16"));
  EXPECT_TRUE(summary.leaks.at(1).is_estimate);
  EXPECT_EQ(summary.leaks.at(1).bytes, 16 * 192);
}

TEST_F(Leaks, ASelectionChoosesAllocationsAndHidesNoFree) {
  alloc(1s, 1, "too_early");
  alloc(3s, 2, "chosen");
  alloc(3s, 3, "freed_later_elsewhere");
  trace.cpu(1);
  alloc(3s, 4, "other_cpu");
  trace.cpu(0).task(7, "other");
  alloc(3s, 5, "other_task");
  trace.cpu(1);
  free(8s, 3);
  const Selection selection{
      .range = {TraceBuilder::kStart + 2s, TraceBuilder::kStart + 4s}, .cpus = {Cpu{0}}, .comms = {"te*"}};
  EXPECT_THAT(answer({}, selection), ElementsAre("chosen 1"));
}

TEST_F(Leaks, AnEdgeHidesAllocationsAndNoFree) {
  trace.gap(0s, 1s, 0, GapReason::edge);
  alloc(500ms, 1, "at_the_start");
  alloc(2s, 2, "freed_at_the_end");
  trace.gap(9s, 10s, 0, GapReason::edge);
  free(9500ms, 2);
  EXPECT_THAT(answer(), IsEmpty());
}

TEST_F(Leaks, EachIntervalShowsWhatIsOutstandingAtItsEnd) {
  alloc(1s, 1, "f");
  alloc(2s, 2, "f");
  free(6s, 1);
  const TraceReader reader = open_trace(trace.finish(10s));
  Replay replay(reader, {});
  const std::vector<AnalysisEntry> entries = all_analyses();
  std::vector<uint64_t> objects;
  run_analysis(*std::ranges::find(entries, "kmemleak", &AnalysisEntry::name)->make(), replay, 5s,
               [&](Report report) {
                 objects.push_back(
                     *std::ranges::find(report.facts, "leaked_objects", &Fact::key)->value.get<uint64_t>());
               });
  EXPECT_THAT(objects, ElementsAre(2, 1));
}

TEST_F(Leaks, SteadyGrowthRanksAboveALargerBurstAndHasACurve) {
  alloc_many(0s, 0, 1000, "burst", 1us);
  alloc_many(10ms, 1000, 90, "steady", 100ms);
  EXPECT_THAT(answer(), ElementsAre("steady 90", "burst 1000"));
  const Leak& steady = summary.leaks.at(0);
  EXPECT_NEAR(static_cast<double>(steady.growth()), 640, 10);
  EXPECT_EQ(steady.curve[Leak::kCurvePoints / 2 - 1], 50 * 64);
  EXPECT_EQ(steady.curve.back(), steady.bytes);
  EXPECT_EQ(summary.leaks.at(1).growth(), 0);
}

TEST_F(Leaks, FindingsAreGrowthAndWhatOutlivedItsProcessButNoCacheOrHeldMemory) {
  see_hidden_frees();
  trace.task(7, "holder");
  alloc_many(0s, 0, 200, "held_by_the_living");
  trace.task(8, "gone");
  alloc_many(0s, 200, 200, "thread_alloc_abandoned");
  alloc_many(0s, 400, 200, "__d_alloc");
  alloc_many(0s, 600, 20, "few");
  trace.at(1ms).add("kreel:task_exit").task(7, "holder");
  alloc_many(10ms, 1000, 900, "growing", 10ms);
  answer();
  const std::vector<Finding> findings = leak_findings(summary);
  ASSERT_EQ(findings.size(), 2);
  EXPECT_THAT(findings[0].summary, HasSubstr("growing allocated 900 objects"));
  EXPECT_THAT(findings[1].summary, HasSubstr("thread_alloc_abandoned allocated 200 objects"));
  EXPECT_GT(findings[0].weight, findings[1].weight);
}

TEST_F(Leaks, WithoutKprobesABurstIsNoFindingAsItMayBeWaitingForRcu) {
  alloc_many(0s, 0, 200, "f");
  trace.at(1ms).add("kreel:task_exit");
  EXPECT_THAT(answer(), ElementsAre("f 200"));
  EXPECT_THAT(leak_findings(summary), IsEmpty());
}

}  // namespace
}  // namespace kreel::test
