// What a callback sees of an event, and which events it gets.
#include "end_to_end/script/scripts.h"
#include "support/trace_builder.h"

namespace kreel::test {
namespace {

using namespace std::chrono_literals;
using testing::AllOf;
using testing::HasSubstr;

class ScriptEvents : public Scripts {
 protected:
  TraceBuilder trace;
};

TEST_F(ScriptEvents, HaveSharksMembers) {
  trace.declare("sched:sched_switch", "prev_comm:string prev_pid:s32 __syscall_nr:u32");
  trace.declare("cpu-clock", "sample_period sample_ip", EventSource::software);
  trace.at(5ms).cpu(1).task(43, "worker", 42);
  trace.add("sched:sched_switch", {{"prev_comm", "bash"}, {"prev_pid", -7}, {"__syscall_nr", 0xffffffff}});
  trace.add("cpu-clock", {{"sample_period", 250000}, {"sample_ip", 0xffffffff81000123}});

  EXPECT_EQ(output(R"(
    perf.on("sched:sched_switch", function(e)
      print(ffi.string(e.name), e.time, e.cpu, e.pid, e.tid, e.comm, e.period)
      print(ffi.string(e.raw.prev_comm), ffi.string(e.raw.prev_comm, 2), e.raw.prev_pid, e.raw.nr)
      perf.print(e)
    end)
    perf.on("cpu-clock", function(e) print(e.name, e.period, ("%x"):format(e.ip)) end))",
                   {trace.finish(1s)}),
            "sched:sched_switch\t1000005000000ULL\t1\t42\t43\tworker\t1ULL\n"
            "bash\tba\t-7\t4294967295\n"
            "42 [1] 1000005000000: sched:sched_switch: prev_comm=bash prev_pid=-7 __syscall_nr=4294967295\n"
            "cpu-clock\t250000ULL\tffffffff81000123\n");
}

TEST_F(ScriptEvents, KeepAll64Bits) {
  trace.declare("test:wide", "big negative:s64 address");
  trace.add("test:wide",
            {{"big", (uint64_t{1} << 53) + 1}, {"negative", INT64_MIN + 1}, {"address", ~0ULL - 8}});

  EXPECT_EQ(output(R"(
    perf.on("test:wide", function(e)
      local raw = e.raw
      print(("%d %d %u %#x"):format(raw.big, raw.negative, raw.address, raw.address))
      print(raw.big - 2^53, raw.big % 2, raw.big / 2, raw.negative < 0, raw.address > 0)
      print(bit.tohex(bit.band(raw.address, -4096LL)), raw.big == 9007199254740993ULL, ffi.cast("s64", raw.address))
    end))",
                   {trace.finish(1s)}),
            "9007199254740993 -9223372036854775807 18446744073709551607 0xfffffffffffffff7\n"
            "1ULL\t1ULL\t4503599627370496ULL\ttrue\ttrue\n"
            "fffffffffffff000\ttrue\t-9LL\n");
}

// Enough of them for the compiler and the collector to have their turns.
TEST_F(ScriptEvents, WideValuesAreTableKeys) {
  trace.declare("kmem:kmalloc", "ptr");
  trace.declare("kmem:kfree", "ptr");
  const auto address = [](uint64_t i) {
    return std::array<uint64_t, 3>{0xffff888000000000, 0x7fff000000000000, 0}[i % 3] + i;
  };
  for (uint64_t i = 0; i < 30000; ++i) trace.at(i * 1us).add("kmem:kmalloc", {{"ptr", address(i)}});
  for (uint64_t i = 3; i < 30000; ++i) trace.at(1s + i * 1us).add("kmem:kfree", {{"ptr", address(i)}});

  const std::string out = output(R"(
    local live = {}
    perf.on("kmem:kmalloc", function(e) live[e.raw.ptr] = 1 end)
    perf.on("kmem:kfree", function(e) assert(live[e.raw.ptr]); live[e.raw.ptr] = nil end)
    set_interval(function() collectgarbage() end, 500)
    shark.on_end(function() print_hist(live) end))",
                                 {trace.finish(2s)});
  EXPECT_EQ(histogram_rows(out), (Rows{{"2", 1}, {"0x7fff000000000001", 1}, {"0xffff888000000000", 1}}));
}

TEST_F(ScriptEvents, ArraysCountFromZeroAndEndInNil) {
  trace.declare("test:arrays", "args:3 saddr:bytes");
  trace.add("test:arrays", {{"args", 77}, {"saddr", std::string("\xc0\0\0\x01", 4)}});

  EXPECT_EQ(output(R"(
    perf.on("test:arrays", function(e)
      local args, saddr = e.raw.args, e.raw.saddr
      print(args[0], args[2], args[3], table.concat(saddr, ".", 0, 3), saddr[1e9])
    end))",
                   {trace.finish(1s)}),
            "77ULL\t0ULL\tnil\t192.0.0.1\tnil\n");
}

TEST_F(ScriptEvents, OneThatWasKeptGivesAnErrorAndItsMembersLast) {
  trace.declare("test:named", "name:string");
  trace.add("test:named", {{"name", "first"}}).at(1ms).add("test:named", {{"name", "second"}});
  trace.finish(1s);

  for (const std::string use : {"kept.pid", "raw.name", "kept.callchain", "perf.print(kept)"}) {
    const std::string lua = "local kept, raw\nlocal function use() if kept then print(" + use + ") end end\n";
    const auto complaint = HasSubstr("test.lua:2: this event's callback has returned");
    EXPECT_THAT(
        failure(lua + "perf.on('test:*', function(e) use(); kept, raw = e, e.raw end)", {trace.path()}),
        complaint);
    EXPECT_THAT(failure(lua + "perf.on('test:*', function(e) kept, raw = e, e.raw end); shark.on_end(use)",
                        {trace.path()}),
                complaint);
  }
  EXPECT_EQ(output("local t = {}; perf.on('test:*', function(e) t[#t + 1] = e.raw.name end)"
                   "shark.on_end(function() print(unpack(t)) end)",
                   {trace.path()}),
            "first\tsecond\n");
}

TEST_F(ScriptEvents, CallchainsHaveTheFramesThatWereAskedFor) {
  trace.declare("cpu-clock", "", EventSource::software).attributes.set("stack");
  trace.stack({"copy", "read"}).add("cpu-clock").at(1ms).add("cpu-clock");
  trace.finish(1s);
  const auto chains = [&](const std::string& options) {
    return run_script("perf.on('cpu-clock', " + options + ", function(e) io.write(e.callchain, '|') end)",
                      {trace.path()});
  };

  EXPECT_EQ(chains("{callchain_k = 1}").out, "copy\nread\n||");
  EXPECT_EQ(chains("{callchain_k = 0, callchain_u = true}").out, "||");
  EXPECT_THAT(chains("{}").err, HasSubstr("e.callchain is empty unless"));
  EXPECT_EQ(output("perf.on('cpu-clock', function(e) print(perf.parse_ip(e, e.ip)) end)", {trace.path()}),
            "copy\n0000000000000000\n");
}

TEST_F(ScriptEvents, AreChosenByListsGlobsOptionsAndTheSelection) {
  for (const char* name : {"a:one", "a:two", "b:three"}) trace.declare(name, "n:s32");
  trace.at(10ms).cpu(0).task(10, "left").add("a:one", {{"n", 1}});
  trace.at(20ms).cpu(1).task(11, "left", 10).add("a:two", {{"n", 2}});
  trace.at(30ms).cpu(1).task(20, "right").add("b:three", {{"n", 3}});
  trace.finish(1s);
  const auto seen = [&](const std::string& subscription, Arguments options = {}) {
    options.push_back(trace.path());
    return output("perf.on(" + subscription + ", function(e) io.write(e.raw.n) end)", options);
  };

  EXPECT_EQ(seen("'a:one, b:three'"), "13");
  EXPECT_EQ(seen("'a:*,*:one'"), "12");
  EXPECT_EQ(seen("'*:*', {filter = 'n >= 2'}"), "23");
  EXPECT_EQ(seen("'*:*/n < 3/', {filter = 'n == 3 || n == 2'}"), "2");
  EXPECT_EQ(seen("'*:*', {target_pid = '10'}"), "12");
  EXPECT_EQ(seen("'*:*', {target_pid = 11}"), "");
  EXPECT_EQ(seen("'*:*', {target_tid = '10,20'}"), "13");
  EXPECT_EQ(seen("'*:*', {target_cpu_list = '1-3'}"), "23");
  EXPECT_EQ(seen("'*:*', {mmap_pages = 8, no_buffering = 1, wake_events = 1, read_events_rate = 9}"), "123");
  EXPECT_EQ(seen("'*:*'", {"--from", "20ms", "--to", "30ms"}), "2");
  EXPECT_EQ(seen("'*:*'", {"--comm", "l*", "--cpu", "0"}), "1");
  EXPECT_EQ(seen("'*:*'", {"--pid", "20"}), "3");
  EXPECT_THAT(run_script("perf.on('*:*', print)", {"--comm", "none", trace.path()}).err,
              HasSubstr("no event matches --comm"));
}

TEST_F(ScriptEvents, ModifiersChooseAmongSamples) {
  trace.declare("cpu-clock", "sample_mode", EventSource::software);
  trace.add("cpu-clock", {{"sample_mode", 1}}).at(1ms).add("cpu-clock", {{"sample_mode", 2}});

  EXPECT_EQ(output("for _, mode in ipairs {'u', 'k'} do"
                   "  perf.on('cpu-clock:' .. mode, function(e) print(mode, e.raw.sample_mode) end) end",
                   {trace.finish(1s)}),
            "k\t1ULL\nu\t2ULL\n");
}

TEST_F(ScriptEvents, ThatTheTraceLacksGetTheCommandThatRecordsThem) {
  trace.declare("a:one", "n:s32").filter = "n > 0";
  trace.add("a:one", {{"n", 1}}).finish(1s);

  EXPECT_THAT(failure("perf.on('a:one', {target_pid = 7}, print)\n"
                      "perf.on('b:two', {filter = 'fd == 1', callchain_k = 1, target_pid = 5}, print)",
                      {trace.path()}),
              AllOf(HasSubstr("has no b:two events for " + folder / "test.lua:2"),
                    HasSubstr("\n  kreel-record -e a:one -e 'b:two/fd == 1/stack/' -p 5,7\n")));
  EXPECT_THAT(failure("perf.on('b:*', print)", {trace.path()}), HasSubstr("kreel-record -e 'b:*'"));
  EXPECT_THAT(run_script("perf.on('a:*, b:*', {callchain_k = 1}, function() end)", {trace.path()}).err,
              AllOf(HasSubstr("no events that match b:*"), HasSubstr("the recording left some out"),
                    HasSubstr("no stacks; to record them: kreel-record -e 'a:*//stack/")));
}

TEST_F(ScriptEvents, GapsReachTheScriptAndTheUser) {
  trace.declare("a:one", "");
  trace.add("a:one").gap(10ms, 20ms, 5, GapReason::lost, Cpu{1}).at(30ms).add("a:one");

  const Outcome outcome = run_script(R"(
    perf.on("a:one", function(e) print("event") end)
    perf.on_gap(function(gap) print(gap.reason, gap.cpu, gap.lost, gap.end_time - gap.time) end))",
                                     {trace.finish(1s)});
  EXPECT_EQ(outcome.out, "event\nlost\t1\t5\t10000000ULL\nevent\n");
  EXPECT_THAT(outcome.err, AllOf(HasSubstr("warning: "), HasSubstr("5 events")));
}

TEST_F(ScriptEvents, TheRunTimeExampleCountsNothingAcrossAGap) {
  trace.declare("sched:sched_switch", "prev_comm:string prev_pid:s32 next_pid:s32");
  const auto pass = [&](Duration time, int from, int to) {
    trace.at(time).add("sched:sched_switch", {{"prev_comm", "t"}, {"prev_pid", from}, {"next_pid", to}});
  };
  pass(1ms, 5, 1);
  pass(4ms, 1, 2);
  pass(6ms, 2, 1);
  trace.gap(7ms, 8ms);
  pass(20ms, 1, 2);
  pass(25ms, 2, 0);

  EXPECT_EQ(histogram_rows(run_file(example("run_time"), {trace.finish(1s)}).out),
            (Rows{{"t/2", 7000}, {"t/1", 3000}}));
}

TEST_F(ScriptEvents, TextFromATraceIsNeverCodeNorMarkup) {
  const std::string name = "x:\"]]..os.exit(9)--\x1b[2J", text = "<script>\x1b]0;\n";
  EventType type{.name = name};
  type.add_field({.name = "a; } os.exit(9) %s", .kind = FieldKind::string, .element_size = 1});
  type.attributes.set("stack");
  trace.declare(type);
  trace.task(1, text).stack({text}).add(name, {{"a; } os.exit(9) %s", text}}).finish(1s);

  const std::string out = output(R"(
    local seen = {}
    perf.on("x:*", {callchain_k = 1}, function(e)
      perf.print(e)
      seen[e.name], seen[e.comm], seen[e.raw["a; } os.exit(9) %s"]], seen[e.callchain] = 1, 1, 1, 1
      assert(select(2, e.callchain:gsub("\n", "")) == 1)
    end)
    shark.on_end(function()
      print_hist(seen)
      print_hist_raw(seen)
      require("sharkcloud").senddata("flamegraph", seen)
    end))",
                                 {trace.path()});
  EXPECT_THAT(out, AllOf(HasSubstr("<script>\\x1b]0;\\n |"), Not(HasSubstr("\x1b"))));
  EXPECT_THAT(read_file(folder / "flamegraph.svg"),
              AllOf(HasSubstr("&#60;script&#62;"), Not(HasSubstr("\x1b")), Not(HasSubstr("<script>\\"))));
  EXPECT_THAT(failure("perf.on('x:*', function(e) print(e.raw.z) end)", {trace.path()}),
              AllOf(HasSubstr("it has a; } os.exit(9) %s"), Not(HasSubstr("\x1b"))));
}

}  // namespace
}  // namespace kreel::test
