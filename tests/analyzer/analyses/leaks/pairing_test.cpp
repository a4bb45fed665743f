// Which events pair, and which objects share a row.
#include "analyzer/analyses/common/analysis.h"
#include "heap_trace.h"
#include "support/event_formats.h"
#include "support/old_kernels.h"

namespace kreel::test {

using namespace analyzer;

namespace {

using namespace std::chrono_literals;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;
using testing::UnorderedElementsAre;

TEST(LeakPairing, NullEmptyAndFailedAllocationsAreNoObjects) {
  HeapTrace heap;
  for (const uint64_t address : {0UL, 0x10UL, ~uint64_t{11}})
    heap.trace.at(1s).add("kmem:kmalloc", {{"ptr", address}});
  EXPECT_EQ(summarize(heap.trace.finish(10s)).allocations, 0);
}

TEST(LeakPairing, WithoutStacksRowsAreCallSitesAndAFreeNamesTheCache) {
  HeapTrace heap;
  const auto alloc = [&](uint64_t object, const std::string& function, uint64_t offset) {
    heap.trace.add("kmem:kmem_cache_alloc", {{"ptr", HeapTrace::address(object)},
                                             {"call_site", heap.trace.address_of(function) + offset},
                                             {"bytes_alloc", 8}});
  };
  alloc(1, "f", 0);
  alloc(2, "f", 8);
  alloc(3, "g", 0);
  alloc(4, "g", 0);
  heap.trace.add("kmem:kmem_cache_free", {{"ptr", HeapTrace::address(4)}, {"name", "things"}});
  const LeakSummary summary = summarize(heap.trace.finish(10s));
  EXPECT_THAT(rows(summary), ElementsAre("f 2", "g 1"));
  EXPECT_EQ(summary.leaks.at(0).cache, "");
  EXPECT_EQ(summary.leaks.at(1).cache, "things");
}

TEST(LeakPairing, UserFramesOffsetsAndInterruptedCodeDoNotSplitARow) {
  HeapTrace heap;
  const Task task{Pid{1}, Tid{1}, {}, Comm("a")};
  for (uint64_t i = 0; i < 3; ++i) {
    const uint64_t kernel[] = {heap.trace.address_of("f") + i}, user[] = {0x400000 + i};
    const uint64_t values[] = {0, HeapTrace::address(i), 64};
    const StackRef stack = heap.trace.writer().intern(CallChain{.kernel = kernel, .user = user});
    heap.trace.writer().add(
        {TraceBuilder::kStart, Cpu{0}, heap.type("kmem:kmalloc").id, &task, stack, {values}});
  }
  for (uint64_t i = 3; i < 5; ++i) {
    heap.trace.stack({"receive", "handle_softirqs", "interrupted_" + std::to_string(i)});
    heap.trace.add("kmem:kmalloc", {{"ptr", HeapTrace::address(i)}, {"bytes_alloc", 64}});
  }
  EXPECT_THAT(rows(summarize(heap.trace.finish(10s))), ElementsAre("f 3", "handle_softirqs 2"));
}

TEST(LeakPairing, AnAllocationThatTwoEventsShowCountsOnce) {
  HeapTrace heap;
  heap.trace.declare("kretprobe:make_thing", "ptr").attributes.set("role", "alloc");
  heap.alloc(1s, 1, "make_thing");
  heap.trace.add("kretprobe:make_thing", {{"ptr", HeapTrace::address(1)}});
  const LeakSummary summary = summarize(heap.trace.finish(10s));
  EXPECT_THAT(rows(summary), ElementsAre("make_thing 1"));
  EXPECT_EQ(summary.allocations, 1);
  EXPECT_THAT(rows(summarize(heap.trace.path(), {.allocs = {"kretprobe:make_thing"}})),
              ElementsAre("kretprobe:make_thing 1"));
}

TEST(LeakPairing, SelectorsPairManyToManyWithTheirOwnFieldsAndFilters) {
  TraceBuilder trace;
  trace.declare("my:get", "object length");
  trace.declare("my:op", "what kind");
  trace.declare("my:put", "ptr");
  for (const int object : {101, 102, 103})
    trace.stack({"f"}).add("my:get", {{"object", object}, {"length", 10}});
  for (const int object : {104, 105}) trace.stack({"g"}).add("my:op", {{"what", object}, {"kind", 1}});
  trace.add("my:op", {{"what", 101}, {"kind", 2}})
      .add("my:op", {{"what", 102}, {"kind", 3}})
      .add("my:put", {{"ptr", 104}});
  const LeakSummary summary =
      summarize(trace.finish(10s), {.allocs = {"my:get//ptr=object/size=length/,my:op/kind==1/ptr=what/"},
                                    .frees = {"my:op/kind==2/ptr=what/", "my:put"}});
  EXPECT_THAT(rows(summary), ElementsAre("f 2", "g 1"));
  EXPECT_EQ(summary.leaks.at(0).bytes, 20);
  EXPECT_THAT([&] { summarize(trace.path(), {.allocs = {"my:get"}}); },
              ThrowsMessage<UsageError>(HasSubstr("ptr=FIELD")));
  EXPECT_THAT([&] { summarize(trace.path()); }, ThrowsMessage<MissingEvents>(HasSubstr("--preset kmemleak")));
  EXPECT_THAT(rows(summarize(trace.path(), {.allocs = {"my:put"}})),
              ElementsAre("my:put 1 frees-not-recorded"));
}

TEST(LeakPairing, PageNumbersAreNotAddresses) {
  HeapTrace heap;
  heap.trace.declare("kmem:mm_page_alloc", "pfn order:u32");
  heap.trace.declare("kmem:mm_page_free", "pfn order:u32");
  for (const uint64_t frame : {0x10UL, 0x20UL, ~0UL})
    heap.trace.stack({"f"}).add("kmem:mm_page_alloc", {{"pfn", frame}, {"order", 2}});
  heap.trace.add("kmem:kfree", {{"ptr", 0x10}}).add("kmem:mm_page_free", {{"pfn", 0x20}});
  const LeakSummary summary = summarize(heap.trace.finish(10s));
  EXPECT_THAT(rows(summary), ElementsAre("f 1"));
  EXPECT_EQ(summary.leaks.at(0).bytes, 16384);
}

TEST(LeakPairing, ThirtyTwoBitErrorsAreNoObjects) {
  TraceBuilder trace;
  trace.declare("kmem:kmalloc_node", "ptr:u32 bytes_alloc:u32");
  trace.declare("kmem:kfree", "ptr:s32");
  for (const uint32_t address : {0xc0001000U, 0xc0002000U, 0xfffffff4U})
    trace.stack({"f"}).add("kmem:kmalloc_node", {{"ptr", address}});
  trace.add("kmem:kfree", {{"ptr", static_cast<int32_t>(0xc0001000)}});
  EXPECT_THAT(rows(summarize(trace.finish(10s))), ElementsAre("f 1"));
}

TEST(LeakPairing, TheLayoutsOfOldKernelsGiveTheSameAnswer) {
  for (const OldKernel& kernel : old_kernels()) {
    TraceBuilder trace;
    for (const EventFormat& format : kernel.formats) {
      if (format.type.name.starts_with("kmem:")) trace.declare(format.type);
    }
    uint32_t address = 0xc0000000;
    for (const char* name :
         {"kmem:kmalloc", "kmem:kmalloc_node", "kmem:kmem_cache_alloc", "kmem:kmem_cache_alloc_node"}) {
      trace.add(name, {{"ptr", address += 0x100}, {"bytes_alloc", 32}, {"call_site", trace.address_of("f")}});
      trace.stack({"f"}).add(name, {{"ptr", address += 0x100}, {"bytes_alloc", 32}});
      trace.add(address % 0x400 == 0 ? "kmem:kfree" : "kmem:kmem_cache_free", {{"ptr", address - 0x100}});
    }
    const LeakSummary summary = summarize(trace.finish(10s));
    EXPECT_THAT(rows(summary), ElementsAre("f 4")) << kernel.name;
    EXPECT_EQ(summary.leaks.at(0).bytes, 128) << kernel.name;
  }
}

struct Malloc : testing::Test {
  Malloc() {
    for (const std::string function : {"malloc", "realloc"}) {
      trace.declare("uprobe:" + function, "ptr size");
      trace.declare("uretprobe:" + function, "ptr").attributes.set("role", "alloc");
    }
    trace.declare("uprobe:free", "ptr");
    for (const Note note : {Note::task_start, Note::task_exec, Note::task_exit})
      trace.declare(make_note_type(note));
  }
  void malloc(uint64_t address, const std::string& function) {
    trace.add("uprobe:malloc", {{"size", 10}}).stack({function}).add("uretprobe:malloc", {{"ptr", address}});
  }
  std::vector<std::string> answer() { return rows(summarize(trace.finish(10s))); }

  TraceBuilder trace;
};

TEST_F(Malloc, EachProcessHasItsOwnAddressesAndItsThreadsShareThem) {
  trace.task(1, "a");
  malloc(0x1000, "in_a");
  trace.task(2, "b");
  malloc(0x1000, "in_b");
  trace.task(3, "b", 2).add("uprobe:free", {{"ptr", 0x1000}});
  EXPECT_THAT(answer(), ElementsAre("in_a 1"));
}

TEST_F(Malloc, ExecAndExitGiveEverythingBackExceptThatTheTargetIsJudgedAtItsExit) {
  trace.info.scope.pids = {Pid{1}};
  trace.at(9990ms).task(1, "target");
  malloc(0x1000, "before_exec");
  trace.at(9991ms).add("kreel:task_exec").at(9992ms);
  malloc(0x1000, "target");
  trace.at(9993ms).add("kreel:task_exit").task(2, "child");
  malloc(0x1000, "child");
  trace.at(9994ms).add("kreel:task_exit");
  trace.at(9995ms).task(2, "same_pid", 2, 9995ms).add("kreel:task_start").at(9996ms);
  malloc(0x1000, "same_pid");
  EXPECT_THAT(answer(), UnorderedElementsAre("target 1", "before_exec 1 process-ended",
                                             "child 1 process-ended", "same_pid 1 young"));
}

TEST_F(Malloc, AChildThatIsNamedIsJudgedAtItsExit) {
  trace.info.scope.pids = {Pid{1}};
  trace.task(2, "child");
  malloc(0x1000, "in_child");
  trace.at(9s).add("kreel:task_exit");
  EXPECT_THAT(rows(summarize(trace.finish(10s), {}, {.comms = {"child"}})), ElementsAre("in_child 1"));
}

TEST_F(Malloc, OneThatWasNeverCalledPointsToOtherAllocators) {
  EXPECT_THAT(texts_of(summarize(trace.finish(10s)).warnings),
              ElementsAre(testing::HasSubstr("--allocator")));
}

TEST_F(Malloc, AProcessOutlivesItsFirstThread) {
  trace.task(1, "a");
  malloc(0x1000, "freed");
  malloc(0x2000, "kept");
  trace.at(1s).add("kreel:task_exit").at(2s).task(2, "a", 1).add("uprobe:free", {{"ptr", 0x1000}});
  EXPECT_THAT(answer(), ElementsAre("kept 1"));
}

TEST_F(Malloc, ReallocGivesUpItsAddressBeforeItReturns) {
  trace.task(1, "a");
  malloc(0x1000, "first");
  trace.at(1ms).add("uprobe:realloc", {{"ptr", 0x1000}, {"size", 99}}).task(2, "a", 1);
  malloc(0x1000, "other_thread");
  trace.task(1, "a").stack({"grown"}).add("uretprobe:realloc", {{"ptr", 0x2000}});
  EXPECT_THAT(answer(), ElementsAre("grown 1", "other_thread 1"));
}

TEST_F(Malloc, ABufferThatIsResizedInTheLastMomentIsStillLive) {
  trace.task(1, "a");
  malloc(0x1000, "moved");
  malloc(0x3000, "unreturned");
  trace.gap(9999ms, 10s, 0, GapReason::edge);
  trace.at(9999500us).add("uprobe:realloc", {{"ptr", 0x1000}, {"size", 99}});
  trace.stack({"moved"}).add("uretprobe:realloc", {{"ptr", 0x2000}});
  trace.add("uprobe:realloc", {{"ptr", 0x3000}, {"size", 99}});
  EXPECT_THAT(answer(), testing::UnorderedElementsAre(testing::StartsWith("moved 1"), "unreturned 1"));
}

TEST_F(Malloc, ANestedCallCountsOnceForTheOuterCaller) {
  trace.add("uprobe:realloc", {{"size", 10}});
  malloc(0x1000, "inside_realloc");
  trace.stack({"caller"}).add("uretprobe:realloc", {{"ptr", 0x1000}});
  EXPECT_THAT(answer(), ElementsAre("caller 1"));
}

TEST_F(Malloc, RecordingOneThreadProvesNothing) {
  trace.info.scope.tids = {Tid{100}};
  malloc(0x1000, "f");
  EXPECT_THAT(answer(), ElementsAre("f 1 frees-not-recorded"));
}

}  // namespace
}  // namespace kreel::test
