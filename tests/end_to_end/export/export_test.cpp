// Each export is read back by a program that is not ours.
#include <gmock/gmock.h>
#include <unistd.h>

#include <filesystem>

#include "format/base/strings.h"
#include "format/model/counter_notes.h"
#include "support/json.h"
#include "support/trace_builder.h"

namespace kreel::test {
namespace {

using namespace std::chrono_literals;
using testing::ElementsAre;
using testing::HasSubstr;

// A message as `protoc --decode_raw` shows it, with a list of values under each field's number.
struct Decoded {
  std::string value;
  std::map<int, std::vector<Decoded>> fields;

  std::vector<Decoded> all(std::initializer_list<int> path) const {
    std::vector<Decoded> level{*this};
    for (const int number : path) {
      std::vector<Decoded> next;
      for (Decoded& one : level) std::ranges::move(one.fields[number], std::back_inserter(next));
      level = std::move(next);
    }
    return level;
  }
  // Those at the path, joined by spaces.
  std::string text(std::initializer_list<int> path) const {
    std::vector<std::string> values;
    for (const Decoded& one : all(path)) values.push_back(one.value);
    return join(values, " ");
  }
};

Decoded parse_decoded(std::string_view text) {
  std::vector<std::pair<int, Decoded>> open(1);
  for (std::string_view line : split(trim(text), '\n')) {
    line = trim(line);
    if (line != "}") open.emplace_back(std::stoi(std::string(line)), Decoded{});
    if (line.ends_with(" {")) continue;
    auto [number, done] = std::move(open.back());
    open.pop_back();
    if (line != "}") done.value = line.substr(line.find(": ") + 2);
    open.back().second.fields[number].push_back(std::move(done));
  }
  return open.front().second;
}

class Export : public testing::Test {
 protected:
  Export() {
    trace.info.host = "web\xff,1";
    trace.info.wall_clock = {TraceBuilder::kStart, 1'700'000'000'000'000'000};
    trace.info.settings.set(counter_notes::kIntervalSetting, "1000000000");
    trace.declare("cpu-clock", "", EventSource::software).attributes.set("freq", "100");
    trace.declare("sched:sched_switch", "prev_pid:s32 prev_state next_pid:s32");
    trace.declare("sched:sched_waking", "pid:s32");
    trace.declare("test:odd\n\xfe", "bytes_alloc ptr:symbol a\"b:string");
    for (EventType& type : trace.info.types) type.attributes.set("stack");

    trace.task(10, "a\"\n,\xe2\x82");
    for (const int ns : {1, 2, 3}) trace.at(ns * 1ns).stack({"copy\xff", "read"}).add("cpu-clock");
    trace.at(4ns).stack({"read"}).add("cpu-clock");
    trace.at(5ns).stack({"open"}).add("test:odd\n\xfe",
                                      {{"bytes_alloc", 64}, {"ptr", ~0UL}, {"a\"b", "x,\"y"}});
    trace.at(6ns).stack({"open"}).add("test:odd\n\xfe", {{"bytes_alloc", 128}});
    trace.at(10ns).stack({"wait"}).add("sched:sched_switch",
                                       {{"prev_pid", 10}, {"prev_state", 2}, {"next_pid", 20}});
    trace.at(20ns).task(20, "waker").add("sched:sched_waking", {{"pid", 10}});
    trace.at(30ns).add("sched:sched_switch", {{"prev_pid", 20}, {"prev_state", 1}, {"next_pid", 10}});
    trace.add("kreel:counter", {{"group", "g"}, {"name", "bytes"}, {"value", 77}});
    trace.add("kreel:counter", {{"group", "g"}, {"name", "#"}});
    trace.gap(50ns, 60ns, 42, GapReason::lost, Cpu{0});
    path = trace.finish(100ns);
  }

  static bool lacks(const std::string& program) { return shell("command -v " + program).status != 0; }

  static std::string output_of(const std::string& command) {
    const Outcome outcome = shell(command);
    EXPECT_EQ(outcome.status, 0) << command << "\n" << outcome.err;
    return outcome.out;
  }
  std::string exported(const std::string& options) {
    output_of("kreel export -o " + out + " " + options + " " + path);
    return read_file(out);
  }
  std::string from_csv(const std::string& options, const std::string& query) {
    exported("--format csv " + options);
    return output_of("sqlite3 -init /dev/null :memory: '.import --csv " + out + " t' '" + query + "'");
  }
  std::string from_pprof(const std::string& options, const std::string& view) {
    exported("--format pprof " + options);
    return output_of("GOPROXY=off GOTOOLCHAIN=local PPROF_TMPDIR=" + folder.path() + " go tool pprof " +
                     view + " " + out);
  }
  Decoded from_perfetto(const std::string& options = "") {
    exported("--format perfetto " + options);
    return parse_decoded(output_of("protoc --decode_raw <" + out));
  }
  // "TIME: PREV STATE NEXT", with the times counted from the trace's start, and "?" for the unknown thread.
  static std::vector<std::string> switches(const Decoded& file, const std::string& cpu = "0") {
    std::vector<Decoded> events;
    for (const Decoded& bundle : file.all({1, 1})) {
      if (bundle.text({1}) == cpu) std::ranges::move(bundle.all({2}), std::back_inserter(events));
    }
    std::vector<std::string> found;
    for (const Decoded& event : events) {
      const auto task = [&](int name, int tid) {
        return event.text({4, name}) == "\"[unknown]\"" ? "?" : event.text({4, tid});
      };
      if (!event.fields.contains(4)) continue;
      found.push_back(std::to_string(std::stol(event.text({1})) - to_ns(TraceBuilder::kStart)) + ": " +
                      task(1, 2) + " " + event.text({4, 4}) + " " + task(5, 6));
    }
    return found;
  }

  TraceBuilder trace;
  TempDir folder;
  std::string path;
  const std::string out = folder / "out";
};

TEST_F(Export, JsonLinesAreTypedAndTellOfLosses) {
  std::vector<Json> rows;
  const std::string text = exported("--format jsonl -e 'test:*'");
  for (const std::string_view line : split(trim(text), '\n')) rows.push_back(Json::parse(line));
  ASSERT_EQ(rows.size(), 2U);
  rows[0].erase("stack_id");
  EXPECT_EQ(rows[0], Json({{"host", "web\\xff,1"},
                           {"unix_ns", 1'700'000'000'000'000'005},
                           {"time_ns", 5},
                           {"cpu", 0},
                           {"pid", 10},
                           {"tid", 10},
                           {"comm", "a\"\n,\\xe2\\x82"},
                           {"event", "test:odd\n\\xfe"},
                           {"bytes_alloc", 64},
                           {"ptr", "0xffffffffffffffff"},
                           {"a\"b", "x,\"y"},
                           {"stack", "open"},
                           {"cgroup", nullptr},
                           {"warnings", nullptr}}));
  EXPECT_THAT(rows[1].at("warnings").get<std::string>(), HasSubstr("42 events lost on CPU 0"));
  EXPECT_EQ(Json::parse(exported("--format jsonl --table events -e 'test:*/bytes_alloc > 64/'"))
                .at("fields")
                .at("bytes_alloc"),
            128);
  EXPECT_EQ(output_of("cat " + path + " | kreel export --format jsonl -e 'test:*' -o - -"), text);
}

TEST_F(Export, SqliteReadsTheCsvOfEachTable) {
  if (lacks("sqlite3")) GTEST_SKIP() << "needs sqlite3";
  EXPECT_EQ(
      from_csv("", R"(SELECT count(*), sum(bytes_alloc), sum(field_pid), max("a""b"), min(host) FROM t)"),
      "9|192.0|10.0|x,\"y|web\\xff,1\n");
  EXPECT_EQ(from_csv("--from 2ns --to 20ns --pid 10", "SELECT count(*), min(comm) FROM t"),
            "6|a\"\\n,\\xe2\\x82\n");
  EXPECT_EQ(from_csv("--table slices --pid 10", "SELECT group_concat(state), sum(duration_ns) FROM t"),
            "running,D,runnable,running|50\n");
  EXPECT_EQ(from_csv("--table gaps", "SELECT reason, lost FROM t"), "lost|42\n");
  EXPECT_EQ(from_csv("--table counters", "SELECT name, value FROM t"), "g.bytes|77\n");
  EXPECT_EQ(from_csv("--table tasks", "SELECT tid, events FROM t"), "10|7\n20|2\n");
}

TEST_F(Export, ARecordingKeepsItsCountsInCsv) {
  if (lacks("sqlite3") || geteuid() != 0) GTEST_SKIP() << "needs sqlite3, and root to record";
  path = folder / "recorded";
  output_of("kreel-record -o " + path + " -e syscalls:sys_enter_lseek -- known_calls calls 1000");
  EXPECT_EQ(from_csv("", "SELECT count(*), sum(offset) FROM t WHERE fd + 0 = 777777"), "1000|499500\n");
}

TEST_F(Export, FoldedStacksTakeTheWeightsOfFlame) {
  EXPECT_EQ(exported("--format folded --by none"), "read 1\nread;copy\\xff 3\n");
  EXPECT_EQ(exported("--format folded --by cpu --off-cpu --state D"), "CPU 0;wait 10\n");
}

TEST_F(Export, PprofReadsEveryWeight) {
  if (lacks("go")) GTEST_SKIP() << "needs Go, for its pprof";
  const std::string top = from_pprof("", "-top -sample_index=samples");
  EXPECT_THAT(top, testing::ContainsRegex(
                       "3 +75.00% +75.00% +3 +75.00% +copy.xff\n +1 +25.00% +100% +4 +100% +read"));
  EXPECT_THAT(top, HasSubstr("warning: 42 events lost"));
  EXPECT_THAT(from_pprof("", "-top"), HasSubstr("of 40ms total"));
  EXPECT_THAT(from_pprof("--by cpu", "-tags"), HasSubstr("100%): CPU 0"));
  EXPECT_THAT(from_pprof("--off-cpu --pid 10", "-top -unit=ns"), HasSubstr("of 20ns total"));
  EXPECT_THAT(from_pprof("-e 'test:*' --weight bytes_alloc", "-top"), HasSubstr("of 192B total"));

  // The guest's module leaked this many bytes here.
  path = source_path("testdata/6.12/leak-exact/trace.kreel");
  const std::string truth =
      output_of("sed -n s/^leak_kmalloc.bytes=//p " + source_path("testdata/6.12/leak-exact/truth"));
  EXPECT_THAT(from_pprof("--leaks", "-top -unit=B -nodefraction=0"),
              testing::ContainsRegex(" " + std::string(trim(truth)) + "B +[0-9.]+% +plant_leak_kmalloc\n"));
}

TEST_F(Export, PerfettoSchedulingStopsAtAGapAndFollowsTheSelection) {
  if (lacks("protoc")) GTEST_SKIP() << "needs protoc";
  const Decoded file = from_perfetto();
  EXPECT_THAT(switches(file), ElementsAre("0: 0 0 10", "10: 10 2 20", "30: 20 1 10", "50: 10 0 ?"));
  EXPECT_EQ(file.text({1, 1, 2, 20, 2}), "10") << "the task that was woken";
  EXPECT_EQ(file.text({1, 1, 3}), "1") << "lost_events";
  EXPECT_THAT(switches(from_perfetto("--pid 10")),
              ElementsAre("0: 0 0 10", "10: 10 2 0", "30: 0 0 10", "50: 10 0 ?"));
  EXPECT_THAT(switches(from_perfetto("--from 15ns --to 35ns")), ElementsAre("15: 0 0 20", "30: 20 1 10"));
}

TEST_F(Export, PerfettoShowsACpuIdleOnlyWhereThatIsProved) {
  if (lacks("protoc")) GTEST_SKIP() << "needs protoc";
  TraceBuilder quiet;
  quiet.declare("sched:sched_switch", "prev_pid:s32 prev_state next_pid:s32");
  quiet.at(10ns).task(10, "a").add("sched:sched_switch", {{"prev_pid", 10}, {"prev_state", 1}});
  quiet.gap(20ns, 40ns, 5, GapReason::lost, Cpu{0});
  quiet.at(50ns).task(0, "idle").add("sched:sched_switch", {{"next_pid", 10}});
  path = quiet.finish(100ns);
  const Decoded file = from_perfetto();
  EXPECT_THAT(switches(file), ElementsAre("0: 0 0 10", "10: 10 1 0", "20: 0 0 ?", "40: ? 1 0", "50: 0 0 10"));
  EXPECT_THAT(switches(file, "1"), ElementsAre("0: 0 0 ?")) << "it never switched, so anything may have run";
  EXPECT_THAT(switches(from_perfetto("--pid 99")), ElementsAre("20: 0 0 ?", "40: ? 1 0"));
  EXPECT_THAT(switches(from_perfetto("--from 25ns --to 30ns")), ElementsAre("25: 0 0 ?"));
  EXPECT_THAT(switches(from_perfetto("--cpu 0"), "1"), ElementsAre());
}

TEST_F(Export, PerfettoIsToldOfWakeupsFromInterruptsInTheFormThatItReads) {
  if (lacks("protoc")) GTEST_SKIP() << "needs protoc";
  TraceBuilder woken;
  woken.declare("sched:sched_switch", "prev_pid:s32 prev_state next_pid:s32");
  woken.declare("sched:sched_waking", "common_flags pid:s32");
  woken.at(10ns).task(10, "a").add("sched:sched_switch",
                                   {{"prev_pid", 10}, {"prev_state", 1}, {"next_pid", 20}});
  woken.at(20ns).task(20, "bystander").add("sched:sched_waking", {{"common_flags", 8}, {"pid", 10}});
  woken.at(30ns).add("sched:sched_switch", {{"prev_pid", 20}, {"next_pid", 10}});
  path = woken.finish(100ns);
  const Decoded file = from_perfetto();
  EXPECT_THAT(file.all({1, 1, 2, 20}), testing::IsEmpty()) << "that form credits the running task";
  EXPECT_EQ(file.text({1, 1, 4, 8}), R"("\n")") << "the task that was woken, 10";
  EXPECT_EQ(file.text({1, 1, 4, 12}), R"("\010")") << "the flag of a hard interrupt";
}

TEST_F(Export, PerfettoGetsAnEarlyWakeupAfterItsTaskHasLeftTheCpu) {
  if (lacks("protoc")) GTEST_SKIP() << "needs protoc";
  TraceBuilder early;
  early.declare("sched:sched_switch", "prev_pid:s32 prev_state next_pid:s32");
  early.declare("sched:sched_waking", "pid:s32");
  early.at(5ns).task(20, "other").add("sched:sched_switch", {{"prev_pid", 20}, {"next_pid", 10}});
  early.at(10ns).cpu(1).task(30, "waker").add("sched:sched_waking", {{"pid", 10}});
  early.at(20ns).cpu(0).task(10, "a").add("sched:sched_switch",
                                          {{"prev_pid", 10}, {"prev_state", 2}, {"next_pid", 20}});
  early.at(50ns).task(20, "other").add("sched:sched_switch", {{"prev_pid", 20}, {"next_pid", 10}});
  path = early.finish(100ns);
  const Decoded file = from_perfetto();
  std::vector<int64_t> times;
  for (const Decoded& event : file.all({1, 1, 2})) {
    if (!event.all({20}).empty()) times.push_back(std::stoll(event.text({1})) - to_ns(early.info.start));
  }
  EXPECT_THAT(times, ElementsAre(21));
}

TEST_F(Export, PerfettoHasSamplesEventsCountersAndGaps) {
  if (lacks("protoc")) GTEST_SKIP() << "needs protoc";
  const Decoded file = from_perfetto();
  EXPECT_EQ(file.text({1, 6, 1, 1}), "6 3 1") << "boot time, monotonic time and the wall clock";
  EXPECT_EQ(file.text({1, 66, 3}), "10 10 10 10");
  EXPECT_EQ(file.text({1, 12, 5, 2}), R"("copy\\xff" "read" "open")");
  EXPECT_EQ(file.all({1, 12, 7}).at(0).text({2}), "2 1") << "the outermost frame comes first";
  EXPECT_EQ(file.text({1, 11, 4, 3}), "64 128 42") << "bytes_alloc twice, and the gap's count";
  EXPECT_EQ(file.text({1, 11, 30}), "77");
  EXPECT_THAT(file.text({1, 60, 2}), testing::AllOf(HasSubstr("\"g.bytes\""), HasSubstr("\"Gaps\"")));
  EXPECT_THAT(file.text({1, 11, 23}), HasSubstr("42 events lost"));
}

TEST_F(Export, PerfettoDefinesEverythingBeforeItsUse) {
  if (lacks("protoc")) GTEST_SKIP() << "needs protoc";
  path = source_path("testdata/6.12/lockup-soft/trace.kreel");
  const Decoded file = from_perfetto();
  std::map<int, std::set<std::string>> known;  // by the field of interned data; 0 for tracks
  std::map<std::string, int> open_slices;
  size_t references = 0;
  const auto expect_known = [&](int table, const std::vector<Decoded>& numbers) {
    for (const Decoded& number : numbers)
      EXPECT_TRUE(known[table].contains(number.value)) << table << " " << number.value;
    references += numbers.size();
  };
  for (const Decoded& packet : file.fields.at(1)) {
    ASSERT_EQ(packet.text({10}) + " " + packet.text({13}),
              &packet == file.fields.at(1).data() ? "1 1" : "1 2");
    for (const int table : {2, 3, 5, 6, 7, 16, 17, 19}) {
      for (const Decoded& number : packet.all({12, table, 1}))
        EXPECT_TRUE(known[table].insert(number.value).second);
    }
    expect_known(0, packet.all({60, 5}));
    known[0].insert(packet.text({60, 1}));
    for (const auto& [table, route] :
         std::initializer_list<std::pair<int, std::initializer_list<int>>>{{0, {11, 11}},
                                                                           {2, {11, 10}},
                                                                           {3, {11, 4, 1}},
                                                                           {7, {11, 56}},
                                                                           {7, {66, 4}},
                                                                           {6, {12, 7, 2}},
                                                                           {5, {12, 6, 2}},
                                                                           {19, {12, 6, 3}},
                                                                           {16, {12, 19, 2}},
                                                                           {17, {12, 19, 7}}})
      expect_known(table, packet.all(route));
    open_slices[packet.text({11, 11})] += (packet.text({11, 9}) == "1") - (packet.text({11, 9}) == "2");
  }
  EXPECT_GT(references, 1000U);
  EXPECT_THAT(open_slices, testing::Each(testing::Pair(testing::_, 0)));
  EXPECT_THAT(file.text({1, 60, 2}), HasSubstr("\"soft-lockup\""));
  EXPECT_THAT(file.text({1, 11, 23}), HasSubstr("plant_preempt_off"));
}

TEST_F(Export, AFailedRequestLeavesNothing) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"", "--format"},
      {"--format json", "did you mean 'jsonl'"},
      {"--format csv --off-cpu", "for pprof and folded"},
      {"--format pprof --table gaps", "for jsonl and csv"},
      {"--format csv --table slice", "did you mean 'slices'"},
      {"--format csv --table gaps -e cpu-clock", "does not go"},
      {"--format perfetto -e no:such", "no:such"},
      {"--format pprof --leaks", "kreel-record"}};
  for (const auto& [options, message] : cases) {
    const Outcome outcome = shell("kreel export -o " + out + " " + options + " " + path);
    EXPECT_NE(outcome.status, 0) << options;
    EXPECT_THAT(outcome.err, HasSubstr(message));
    EXPECT_TRUE(std::filesystem::is_empty(folder.path())) << options;
  }
  EXPECT_THAT(kreel({"export", "--format", "csv", "-o", path, path}).err, HasSubstr("being read"));
  for (const char* format : {"perfetto", "pprof", "folded", "jsonl", "csv"})
    EXPECT_THAT(kreel({"export", "--format", format, "-o", "/dev/full", path}).err, HasSubstr("No space"))
        << format;
}

}  // namespace
}  // namespace kreel::test
