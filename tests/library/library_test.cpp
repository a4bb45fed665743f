// The public library, through its own headers alone, on faults that were planted in the guest.
#include <gmock/gmock.h>
#include <kreel/analyses.h>
#include <kreel/replay.h>

#include "guest/scenario.h"
#include "support/json.h"
#include "support/trace_builder.h"

namespace {

namespace kr = kreel::v1;
using kreel::test::Json;
using testing::Contains;
using testing::HasSubstr;
using testing::ThrowsMessage;

TEST(Library, GivesEachEventWithItsTaskFieldsAndStack) {
  KREEL_SCENARIO(run, "leak-exact");
  const kr::Trace trace(run.trace());
  EXPECT_EQ(trace.kernel_release(), run.text("kernel.release"));
  const kr::EventType kmalloc = trace.type("kmem:kmalloc");
  EXPECT_TRUE(trace.sees_all(kmalloc));
  std::map<kr::StackId, int64_t> bytes;
  kr::Replay replay(trace);
  replay.on(kmalloc, [&, size = kmalloc.field("bytes_alloc")](const kr::Event& event) {
    if (event.tid() == run.number("leak_kmalloc.tid") && event.comm() == run.text("leak_kmalloc.comm"))
      bytes[event.stack()] += event.integer(size);
  });
  replay.run();

  int64_t planted = 0;
  for (const auto& [stack, sum] : bytes) {
    for (const kr::Frame& frame : replay.frames(stack))
      planted += frame.has_symbol && frame.function == "plant_leak_kmalloc" && frame.module == "plant" &&
                         frame.in_kernel
                     ? sum
                     : 0;
  }
  EXPECT_EQ(planted, run.number("leak_kmalloc.bytes"));
}

TEST(Library, DoesNotSeeAllOfATypeThatWasThinnedOrAimed) {
  kreel::test::TraceBuilder built;
  built.info.scope.pids = {kreel::Pid{7}};
  built.declare("test:aimed", "");
  built.declare("test:whole", "").whole_machine = true;
  for (const char* attribute : {"period", "freq", "bpf-filter"}) {
    kreel::EventType& type = built.declare(std::string("test:") + attribute, "");
    type.whole_machine = true;
    type.attributes.set(attribute, "100");
  }
  const kr::Trace trace(built.finish(std::chrono::seconds(1)));
  for (const std::string name : {"aimed", "whole", "period", "freq", "bpf-filter"})
    EXPECT_EQ(trace.sees_all(trace.type("test:" + name)), name == "whole") << name;
}

TEST(Library, TellsOfLostEvents) {
  KREEL_SCENARIO(run, "leak-loss");
  const kr::Trace trace(run.trace());
  kr::Replay replay(trace);
  uint64_t lost = 0;
  replay.on_gap([&](const kr::Gap& gap) {
    if (gap.reason() == "lost" && gap.cpu() == run.number("storm.cpu") &&
        gap.affects(trace.type("kmem:kfree")))
      lost += gap.lost();
  });
  replay.run();
  EXPECT_GT(lost, 0u);
  EXPECT_THAT(replay.warnings(), Contains(HasSubstr("lost")));
}

TEST(Library, RunsKreelsOwnAnalysesWithTheirOptions) {
  KREEL_SCENARIO(run, "leak-exact");
  const kr::Trace trace(run.trace());
  EXPECT_THAT(kr::analysis_names(), Contains("latency runqueue"));
  const Json report = Json::parse(kr::analyse_to_json(trace, "kmemleak", {"--comm", "leaker"}));
  EXPECT_EQ(report.at("leaks").at(0).at("objects"), run.number("leak_kmalloc.objects"));
  EXPECT_EQ(report, kreel::test::kreel_json({"kmemleak", "--comm", "leaker", run.trace()}));
}

TEST(Library, EachWrongRequestIsAnErrorThatNamesTheCause) {
  KREEL_SCENARIO(run, "task-state");
  const kr::Trace trace(run.trace()), other(run.trace());
  const kr::EventType switches = trace.type("sched:sched_switch"), wakeups = trace.type("sched:sched_waking");
  const auto at_a_switch = [&](const std::function<void(const kr::Event&)>& handler) {
    kr::Replay replay(trace);
    replay.on(switches, handler);
    replay.run();
  };
  const std::vector<std::pair<std::function<void()>, std::string>> cases{
      {[] { kr::Trace("/dev/null"); }, "is empty"},
      {[&] { trace.type("kmem:kfree"); }, "has no event kmem:kfree"},
      {[&] { switches.field("prev_pdi"); }, "did you mean 'prev_pid'"},
      {[&] { kr::Replay(other).on(switches, {}); }, "another Trace"},
      {[&] { kr::Replay(trace).frames(kr::StackId{1}); }, "another Replay"},
      {[&] { at_a_switch([&](auto& event) { event.integer(wakeups.field("pid")); }); }, "another type"},
      {[&] { at_a_switch([&](auto& event) { event.text(switches.field("prev_pid")); }); }, "not text"},
      {[&] { at_a_switch([&](auto& event) { event.integer(switches.field("prev_pid"), 1); }); },
       "no element 1"},
      {[&] { kr::analyse_to_json(trace, "kmemleek"); }, "did you mean 'kmemleak'"},
      {[&] { kr::analyse_to_json(trace, "kmemleak"); }, "--preset kmemleak"},
      {[&] { kr::analyse_to_json(trace, "task-state", {"--than", "soon"}); }, "--than"},
      {[&] { kr::analyse_to_json(trace, "latency runqueue", {"--heatmap", "map.svg"}); }, "writes no file"}};
  for (const auto& [request, cause] : cases) EXPECT_THAT(request, ThrowsMessage<kr::Error>(HasSubstr(cause)));
}

TEST(Library, APipeIsReplayedOnceAndSaysSoAfterwards) {
  KREEL_SCENARIO(run, "task-state");
  const std::unique_ptr<FILE, int (*)(FILE*)> cat(popen(("cat '" + run.trace() + "'").c_str(), "r"), pclose);
  const kr::Trace trace("/dev/fd/" + std::to_string(fileno(cat.get())));
  EXPECT_THAT(kr::analyse_to_json(trace, "task-state"), HasSubstr(run.text("sleep_d.function")));
  EXPECT_THAT([&] { const kr::Replay again(trace); }, ThrowsMessage<kr::Error>(HasSubstr("only once")));
}

}  // namespace
