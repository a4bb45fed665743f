// Timers, the end, errors, histograms and pictures.
#include "end_to_end/script/scripts.h"
#include "support/trace_builder.h"

namespace kreel::test {
namespace {

using namespace std::chrono_literals;
using testing::AllOf;
using testing::HasSubstr;

class ScriptRuntime : public Scripts {
 protected:
  ScriptRuntime() {
    trace.info.wall_clock = {.time = TraceBuilder::kStart, .unix_ns = 1'700'000'000'000'000'000};
    trace.declare("a:tick", "count:s32").attributes.set("stack");
    for (const auto time : {500ms, 1000ms, 1500ms}) trace.at(time).stack({"inner", "outer"}).add("a:tick");
    trace.gap(2s, 2100ms);
    path = trace.finish(3500ms);
  }

  TraceBuilder trace;
  std::string path;
};

TEST_F(ScriptRuntime, TimersRunOnTheTracesClockAlsoWhereNothingHappens) {
  const std::string lua = R"(
    local start = shark.gettimeofday()
    local function say(what) return function() io.write(what, (shark.gettimeofday() - start) / 1000, " ") end end
    perf.on("a:tick", say "e")
    set_interval(say "i", 1000)
    set_timeout(1200, function() say "t"(); set_timeout(say "n", 0.5) end)
    set_interval(700, function(timer) say "once"(); timer:stop() end)
    set_timeout(say "never", 100):close()
    shark.on_end(say "end"))";

  EXPECT_EQ(output(lua, {path}), "e500 once700 i1000 e1000 t1200 n1200.5 e1500 i2000 i3000 end3500 ");
  EXPECT_EQ(output(lua, {"--from", "1.4s", "--to", "2.5s", path}), "e100 once700 i1000 end1100 ");
  EXPECT_EQ(output("print(shark.gettimeofday() == 1700000000e6)", {path}), "true\n");
  EXPECT_EQ(shell("cat " + path + " | kreel script " + save(lua) + " -").out, output(lua, {path}));
}

TEST_F(ScriptRuntime, ATimerThatSetsItselfAgainLetsTimePass) {
  EXPECT_EQ(output("local n = 0; local function again() n = n + 1; set_timeout(again, 0) end; again()"
                   "shark.on_end(function() print(n) end)",
                   {"--to", "1ms", path}),
            "1002\n");
}

TEST_F(ScriptRuntime, ATimerBeyondTheEndIsMentioned) {
  EXPECT_THAT(run_script("\nset_timeout(print, 5000)", {path}).err,
              HasSubstr("test.lua:2: the trace ended before this timer was due"));
}

TEST_F(ScriptRuntime, ExitEndsTheScriptWithItsStatusAndTheWarnings) {
  const Outcome outcome = run_script(R"(
    set_interval(function() print("timer"); pcall(os.exit, 7) end, 2500)
    set_timeout(function() print("later") end, 2600)
    shark.on_end(function() print("end") end))",
                                     {path});
  EXPECT_EQ(outcome.status, 7);
  EXPECT_EQ(outcome.out, "timer\n");
  EXPECT_THAT(outcome.err, HasSubstr("lost"));
  EXPECT_EQ(output("perf.on('not:there', print); io.write('usage'); os.exit()", {path}), "usage");
}

TEST_F(ScriptRuntime, TakesArgumentsAndModulesBesideTheScript) {
  write_file(folder / "beside.lua", "return 'module'");
  EXPECT_EQ(output("print(require 'beside', #arg, arg[1], ...)", {"--arg", "a", path, "b c", "--from"}),
            "module\t3\ta\ta\tb c\t--from\n");
}

TEST_F(ScriptRuntime, WorksBesideAScriptsOwnGlobals) {
  EXPECT_EQ(output("type, pairs, tonumber, fail = 1, 2, 3, 4; assert(native == nil)"
                   "perf.on('a:tick', function(e) io.write(e.raw.count) end)",
                   {path}),
            "000");
}

TEST_F(ScriptRuntime, EveryErrorGivesTheScriptsLine) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"x = = 1", "unexpected symbol"},
      {"error({})", "table: "},
      {"perf.on('a:tick', function(e) x = e.raw.cuont end)",
       "a:tick has no field 'cuont'; did you mean 'count'?"},
      {"perf.on('a:tick', function(e) return e.tiem end)",
       "an event has no member 'tiem'; did you mean 'time'?"},
      {"perf.on('a:tick', function(e) return perf.print(1) end)", "perf.print takes an event, not number"},
      {"perf.on('a:tick', function(e) e.pid = 1 end)", "an event cannot be changed"},
      {"perf.on('a:tick', function(e) perf.on('a:tick', print) end)",
       "perf.on cannot be called from a callback"},
      {"perf.on('a:tick')", "the last argument of perf.on must be a function, not nil"},
      {"perf.on('a:tick', {filtre = ''}, print)", "perf.on: filtre: no such option; did you mean 'filter'?"},
      {"perf.on('a:tick', {filter = 'cuont > 1'}, print)", "a:tick has no field 'cuont'"},
      {"perf.on('a:tick', {target_pid = 'me'}, print)", "perf.on: target_pid: "},
      {"set_interval(print, 0)", "set_interval cannot wait 0 milliseconds"},
      {"set_timeout(print)", "set_timeout takes a function and a number of milliseconds"},
      {"set_timeout(function() x = nil + 1 end, 1)", "attempt to perform arithmetic"},
      {"shark.on_end(function() print_hist({a = 'b'}) end)", "print_hist needs a number for each key"},
      {"local function f() return f() + 1 end; shark.on_end(f)", "stack overflow"},
      {"require('bpf').cdef('')", "bpf.cdef: kreel does not compile BPF"},
      {"require('sharkcloud').senddata('pie', {})", "sharkcloud draws a \"flamegraph\" or a \"heatmap\""},
      {"shark.on_end(function() require('sharkcloud').senddata('heatmap', {'1 x'}) end)",
       "a heat map's entry"}};
  for (const auto& [lua, message] : cases)
    EXPECT_THAT(failure("\n\n" + lua, {path}), HasSubstr("test.lua:3: " + message));
  EXPECT_THAT(failure("require('bpf').cdef('')", {path}), HasSubstr("kreel-record --bpf PROG.o"));
  EXPECT_THAT(failure("local function f() error('no') end\nf()", {path}),
              HasSubstr("test.lua:1: no\n  called from " + folder / "test.lua:2"));
}

TEST_F(ScriptRuntime, RefusesWhatIsNoScript) {
  EXPECT_THAT(run_file(path, {save("")}).err, HasSubstr("the script comes first"));
  EXPECT_THAT(run_file(folder / "absent.lua", {path}).err, HasSubstr("cannot open " + folder / "absent.lua"));
  write_file(folder / "windows.lua", "\xef\xbb\xbf#!/usr/bin/env shark\r\nprint(1)\r\n");
  EXPECT_EQ(run_file(folder / "windows.lua", {path}).out, "1\n");
}

TEST_F(ScriptRuntime, FailsWhenItsOutputCannotBeWritten) {
  EXPECT_EQ(shell("kreel script " + save("print(1)") + " " + path + " > /dev/full").status, 1);
}

TEST_F(ScriptRuntime, HistogramsRankCountsAndGatherPowersOfTwo) {
  EXPECT_EQ(
      histogram_rows(output("shark.print_hist({b = 2, a = 2, [7] = 9007199254740993ULL, c = 0.5})", {path})),
      (Rows{{"7", 9007199254740993}, {"a", 2}, {"b", 2}, {"c", 0}}));
  EXPECT_EQ(output("print_hist_raw({['f\\ng\\n'] = 3, h = 1}, function(a, b) return a < b end)", {path}),
            "h\n1\nf\ng\n\n3\n");
  EXPECT_EQ(histogram_rows(output(
                "require('bpf').print_hist_map({[0] = 1, [4] = 2, [7ULL] = 3, [8] = 4, [99] = 0})", {path})),
            (Rows{{"0", 1}, {"1", 0}, {"2", 0}, {"4", 5}, {"8", 4}}));
}

TEST_F(ScriptRuntime, PicturesAreLocalFilesThatAdmitGaps) {
  const std::string out = output(R"(
    local sharkcloud, stacks, points = require "sharkcloud", {[""] = 2}, {}
    local growing = sharkcloud.senddata_start("heatmap")
    perf.on("a:tick", {callchain_k = 1}, function(e)
      stacks[e.callchain] = (stacks[e.callchain] or 0) + 1
      points[#points + 1] = tostring(e.time / 1000) .. " 1500"
      sharkcloud.senddata_append(growing, {"5 1", "1e+06 2.5"})
    end)
    shark.on_end(function()
      sharkcloud.post("flamegraph", stacks)
      sharkcloud.senddata("heatmap", points)
    end))",
                                 {path});

  EXPECT_THAT(out, HasSubstr("Open flamegraph at: " + folder / "flamegraph.svg\n"));
  const std::string flame = read_file(folder / "flamegraph.svg"), heat = read_file(folder / "heatmap-2.svg");
  EXPECT_EQ(flame_weight(flame, "all"), 5);
  EXPECT_EQ(flame_weight(flame, "inner"), 3);
  EXPECT_LT(flame.find("<title>outer"), flame.find("<title>inner"));
  EXPECT_THAT(flame, HasSubstr("<text class=\"warning\""));
  EXPECT_EQ(heat_map_total(heat), 3);
  EXPECT_THAT(heat, AllOf(HasSubstr("1.31 ms to 1.57 ms at 0.4"), HasSubstr("Events are missing")));
  EXPECT_EQ(heat_map_total(read_file(folder / "heatmap.svg")), 6);
}

TEST_F(ScriptRuntime, NoPictureReplacesTheTraceOrTheScript) {
  const std::string lua =
      "shark.on_end(function() require('sharkcloud').senddata('heatmap', {}, arg[1]) end)";
  EXPECT_THAT(failure(lua, {path, path}), HasSubstr("is the trace being read"));
  EXPECT_THAT(failure(lua, {path, "test.lua"}), HasSubstr("is the script being read"));
}

}  // namespace
}  // namespace kreel::test
