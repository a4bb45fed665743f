#include <gmock/gmock.h>

#include "analyzer/files/open/open_trace.h"
#include "analyzer/files/rewrite/trace_copy.h"
#include "analyzer/replay/symbols/owned_stack.h"
#include "format/base/error.h"
#include "replayed.h"
#include "support/trace_builder.h"

namespace kreel::test {

using namespace analyzer;

namespace {

using namespace std::chrono_literals;
using testing::Contains;
using testing::EndsWith;
using testing::HasSubstr;
using testing::Not;

class Copy : public testing::Test {
 protected:
  Copy() { trace.declare("kmem:kmalloc", "call_site:symbol ptr name:string args:3"); }

  // Many segments, whose stacks recur.
  void add_events(int first, int count) {
    for (int i = first; i < first + count; ++i) {
      trace.at(i * 1ms).cpu(i % 2).task(10 + i % 7, "task" + std::to_string(i % 5));
      trace.stack({"leaf" + std::to_string(i % 11), "middle" + std::to_string(i % 3), "root"});
      trace.add("kmem:kmalloc", {{"call_site", trace.address_of("site" + std::to_string(i % 4))},
                                 {"ptr", i * 64},
                                 {"name", "name" + std::to_string(i % 9)}});
      if (i % 100 != 99) continue;
      trace.writer().advance(TraceBuilder::kStart + i * 1ms);
      trace.writer().close_segment();
    }
  }

  std::string copy(const std::string& source, std::vector<Rewrite*> stages = {}) {
    const CopyOptions small_segments{.writer = {.chunk_bytes = 4096, .segment_bytes = 2048}};
    result = save_trace(open_trace(source), source, folder / "copy", stages, small_segments);
    return folder / "copy";
  }

  TraceBuilder trace;
  TempDir folder;
  CopyResult result;
};

TEST_F(Copy, ReplaysAsItsSourceDoes) {
  trace.gap(0ms, 3ms, 0, GapReason::edge);
  add_events(0, 500);
  trace.gap(500ms, 510ms, 17, GapReason::lost, Cpu{1});
  trace.at(505ms).add("kreel:mark", {{"text", "here"}});
  add_events(520, 500);
  const std::string source = trace.finish(2s);

  const std::string path = copy(source);
  EXPECT_EQ(replayed(path), replayed(source));
  EXPECT_EQ(open_trace(path).info(), open_trace(source).info());
  EXPECT_EQ(result.samples, 1000U);
  EXPECT_EQ(result.bytes, read_file(path).size());
}

TEST_F(Copy, KeepsAnUnfinishedTraceUnfinished) {
  add_events(0, 250);
  trace.writer().flush();
  const auto lines = replayed(copy(trace.path()));
  EXPECT_EQ(lines, replayed(trace.path()));
  EXPECT_THAT(lines.back(), EndsWith("complete=false"));
}

TEST_F(Copy, BeginsWhereATraceWithoutItsOldestSegmentsDoes) {
  add_events(0, 200);
  const size_t dropped = read_file(trace.path()).size();
  add_events(200, 200);
  const std::string whole = read_file(trace.finish(1s));
  write_file(folder / "wrapped", whole.substr(0, sizeof(FileHeader)) + whole.substr(dropped));

  const std::string path = copy(folder / "wrapped");
  EXPECT_EQ(replayed(path), replayed(folder / "wrapped"));
  EXPECT_EQ(open_trace(path).status().begin, TraceBuilder::kStart + 199ms);
  EXPECT_EQ(open_trace(path).status().damage_count, 0U);
}

TEST_F(Copy, KeepsSymbolsThatFollowTheirEventsByManySegments) {
  const Mapping program{0x1000, 0x2000, 0,
                        std::make_shared<const Module>(Module{ModuleKey{7}, ModuleKind::file, "/bin/app"})};
  const Task task;
  const std::array frames{Location{0x1010, &program, LocationKind::user}};
  trace.writer().add_note(Note::task_exec, TraceBuilder::kStart, task, {}, trace.writer().intern(frames));
  add_events(1, 500);
  trace.writer().add_symbol(*program.module, {0, 0x40, "late_function"});
  EXPECT_THAT(replayed(copy(trace.finish(1s))).front(), EndsWith(" late_function"));
}

TEST_F(Copy, KeepsNoNameThatIsWithdrawnMuchLater) {
  const Mapping code{0x1000, 0x2000, 0,
                     std::make_shared<const Module>(Module{ModuleKey{7}, ModuleKind::jit, "jit"})};
  const Task task;
  const std::array frames{Location{0x1010, &code, LocationKind::user}};
  trace.writer().add_symbol(*code.module, {0, 0x40, "replaced_function"});
  trace.writer().add_note(Note::task_exec, TraceBuilder::kStart, task, {}, trace.writer().intern(frames));
  add_events(1, 500);
  trace.writer().add_symbol(*code.module, {0, 0x40, ""});
  EXPECT_THAT(replayed(copy(trace.finish(1s))).front(), EndsWith(" jit+0x10"));
}

TEST_F(Copy, PassesEachPartThroughTheStagesInOrder) {
  struct OnlyCpu0 : Rewrite {
    void start(CopyPlan& plan) override { plan.info.host = "changed"; }
    void on_event(const Event& event) override {
      if (event.cpu != Cpu{0}) return;
      kept.assign(event.stack->caller);
      Event changed = event;
      changed.stack = kept.get();
      Rewrite::on_event(changed);
    }
    OwnedStack kept;
  } only_cpu0;
  struct Shout : Rewrite {
    void change_stack(std::vector<Location>& frames) override { frames.pop_back(); }
    const Symbol* symbol(const Module& module, uint64_t offset) override {
      loud = *Rewrite::symbol(module, offset);
      loud.name += "!";
      return &loud;
    }
    Symbol loud;
  } shout;
  add_events(0, 2);

  const std::string path = copy(trace.finish(1s), {&only_cpu0, &shout});
  const auto lines = replayed(path);
  EXPECT_THAT(lines.front(), EndsWith(" middle0!"));
  EXPECT_THAT(lines, Not(Contains(HasSubstr("cpu=1"))));
  EXPECT_EQ(open_trace(path).info().host, "changed");
}

TEST_F(Copy, LeavesNoFileWhenCancelled) {
  add_events(0, 10);
  const std::string source = trace.finish(1s);
  const CopyOptions cancelled{.on_progress = [](Time) { return false; }};
  EXPECT_THROW(save_trace(open_trace(source), source, folder / "copy", {}, cancelled), Error);
  EXPECT_FALSE(try_read_file(folder / "copy"));
}

}  // namespace
}  // namespace kreel::test
