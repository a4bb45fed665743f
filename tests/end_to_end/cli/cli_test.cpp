// The command contract, on built traces: outputs, selections, pipes and exit statuses.
#include <gmock/gmock.h>

#include <random>

#include "support/json.h"
#include "support/trace_builder.h"

namespace kreel::test {
namespace {

using namespace std::chrono_literals;
using testing::ElementsAre;
using testing::HasSubstr;

class Cli : public testing::Test {
 protected:
  Cli() {
    trace.declare("demo:write", "fd:s32 name:string addr:bytes").print_format =
        R"("fd=%d name=%s", REC->fd, REC->name)";
    trace.declare("demo:idle", "");
    trace.at(1ms).task(7, "first").stack({"inner", "outer"});
    trace.add("demo:write", {{"fd", -1}, {"name", "a"}, {"addr", std::string("\x0a\0\0\1", 4)}});
    trace.gap(2ms, 3ms, 40, GapReason::lost, Cpu{1});
    trace.at(1500ms).cpu(1).task(9, "=2nd,\"\x1b\xe2", 8).add("demo:write", {{"fd", 2}, {"name", "b\t"}});
    path = trace.finish(2500ms);
  }

  std::vector<int> tids(Arguments arguments) {
    arguments.insert(arguments.begin(), {"trace", path});
    std::vector<int> found;
    for (const Json& event : kreel_json_lines(arguments)) found.push_back(event["tid"]);
    return found;
  }

  TraceBuilder trace;
  std::string path;
};

TEST_F(Cli, InfoGivesTheContractsKeys) {
  const Json info = kreel_json({"info", path});
  EXPECT_EQ(info["events"], 2);
  EXPECT_EQ(info["lost"], 40);
  EXPECT_EQ(info["complete"], true);
  EXPECT_EQ(info["duration_ns"], 2'500'000'000);
  EXPECT_EQ(info["event_counts"], Json({{"demo:write", 2}, {"demo:idle", 0}}));
  EXPECT_THAT(info["warnings"].at(0), HasSubstr("40 events lost"));
}

TEST_F(Cli, TracePrintsEventsStacksAndLosses) {
  EXPECT_EQ(kreel({"trace", path}).out,
            "           first       7 [000]    0.001000000: demo:write: fd=-1 name=a\n"
            "\tffffffff81000010 inner+0x10\n"
            "\tffffffff81000110 outer+0x10\n"
            "\n"
            "# 40 events lost on CPU 1 between 0.002000000 s and 0.003000000 s\n"
            "        =2nd,\"\\x1b\\xe2       9 [001]    1.500000000: demo:write: fd=2 name=b\\t\n");
}

TEST_F(Cli, EachJsonLineIsAnEventWithTypedFields) {
  const auto events = kreel_json_lines({"trace", path});
  ASSERT_EQ(events.size(), 2u);
  EXPECT_EQ(events[0]["time_ns"], 1'000'000);
  EXPECT_EQ(events[0]["fields"], Json({{"fd", -1}, {"name", "a"}, {"addr", {10, 0, 0, 1}}}));
  EXPECT_EQ(events[0]["stack"], Json({"inner", "outer"}));
  EXPECT_EQ(events[0]["warnings"], Json::array());
  EXPECT_EQ(events[1]["comm"], "=2nd,\"\x1b\\xe2");
  EXPECT_THAT(events[1]["warnings"].at(0), HasSubstr("40 events lost"));
}

TEST_F(Cli, CsvQuotesTextAndDisarmsFormulas) {
  EXPECT_EQ(kreel({"trace", "--csv", path}).out,
            "time_ns,cpu,pid,tid,comm,event,text,stack\n"
            "1000000,0,7,7,first,demo:write,fd=-1 name=a,\"outer;inner\"\n"
            "1500000000,1,8,9,\"'=2nd,\"\"\\x1b\\xe2\",demo:write,fd=2 name=b\\t,\n");
}

TEST_F(Cli, SelectionsAndFiltersChooseEvents) {
  EXPECT_THAT(tids({"--from", "1.5s"}), ElementsAre(9));
  EXPECT_THAT(tids({"--to", "1500ms"}), ElementsAre(7));
  EXPECT_THAT(tids({"--cpu", "1"}), ElementsAre(9));
  EXPECT_THAT(tids({"--pid", "8"}), ElementsAre(9));
  EXPECT_THAT(tids({"--comm", "none,fir*"}), ElementsAre(7));
  EXPECT_THAT(tids({"-e", "demo:*/common_cpu < 1/"}), ElementsAre(7));
  EXPECT_THAT(tids({"-e", "demo:write/fd < 0/", "-e", "demo:write/fd != 5/"}), ElementsAre(7, 9));
  EXPECT_EQ(kreel_json({"info", "--cpu", "0", path})["lost"], 0);
}

TEST_F(Cli, IntervalsCoverTheTraceEvenWhereItIsQuiet) {
  const auto lines = kreel_json_lines({"info", "-i", "1s", path});
  std::vector<std::pair<int64_t, int>> found;
  for (const Json& line : lines) found.emplace_back(line["interval_end_ns"], line["events"]);
  EXPECT_THAT(found, ElementsAre(std::pair(1'000'000'000, 1), std::pair(2'000'000'000, 1),
                                 std::pair(2'500'000'000, 0)));
}

TEST_F(Cli, APipeGivesWhatTheFileGives) {
  for (const std::string command : {"info --json", "trace"}) {
    EXPECT_EQ(shell("cat " + path + " | kreel " + command + " -").out,
              shell("kreel " + command + " " + path).out);
  }
}

TEST_F(Cli, BadUsageExitsWith2AndFailureWith1) {
  const std::vector<std::tuple<std::string, int, std::string>> cases{
      {"kreel", 2, "name a command"},
      {"kreel infp " + path, 2, "did you mean 'info'"},
      {"kreel info --json --csv " + path, 2, "together"},
      {"kreel info -i 0 " + path, 2, "longer than 0"},
      {"kreel trace --from 2s --to 1s " + path, 2, "not before"},
      {"kreel trace -e demo:wirte " + path, 2, "demo:write"},
      {"kreel trace -e demo:write/df==1/ " + path, 2, "'fd'"},
      {"kreel info " + path + ".none", 1, "No such file"},
      {"kreel info - </dev/null", 1, "is empty"},
      {"kreel trace " + path + " >/dev/full", 1, "No space left"}};
  for (const auto& [command, status, message] : cases) {
    const Outcome outcome = shell(command);
    EXPECT_EQ(outcome.status, status) << command;
    EXPECT_THAT(outcome.err, HasSubstr(message)) << command;
    EXPECT_EQ(outcome.out, "") << command;
  }
}

TEST(ReplayMemory, DoesNotGrowWithTheFile) {
#ifdef __SANITIZE_ADDRESS__
  GTEST_SKIP() << "AddressSanitizer holds on to freed memory";
#endif
  const auto peak_kib = [](int segments) {
    TraceBuilder trace;
    const TypeId type = trace.declare("demo:event", "value").id;
    trace.options.chunk_bytes = 256 << 10;
    TraceWriter& writer = trace.writer();
    // No task or stack recurs, so a reader that kept any would show it.
    uint64_t serial = 0;
    for (int segment = 0; segment < segments; ++segment) {
      for (int i = 0; i < 20'000; ++i, ++serial) {
        const Task task{Pid{1}, Tid(serial)};
        const Time time = TraceBuilder::kStart + Duration(serial);
        writer.add(
            {time, Cpu(serial % 2), type, &task, writer.intern(CallChain{.user = {&serial, 1}}), {&serial}});
        writer.advance(time);
      }
      writer.close_segment();
    }
    const Outcome outcome =
        shell("command time -f %M kreel trace --no-stacks " + trace.finish(1s) + " | wc -l");
    EXPECT_EQ(std::stoul(outcome.out), serial);
    return std::stod(outcome.err);
  };
  EXPECT_LT(peak_kib(50), 1.25 * peak_kib(5));
}

TEST(ReplayMemory, AFlameGraphTakesUnder5KiBForEachDistinctDeepStack) {
#ifdef __SANITIZE_ADDRESS__
  GTEST_SKIP() << "AddressSanitizer holds on to freed memory";
#endif
  const auto peak_kib = [](int stacks) {
    TraceBuilder trace;
    const TypeId type = trace.declare("demo:event", "value").id;
    TraceWriter& writer = trace.writer();
    std::mt19937_64 random(1);
    for (int i = 0; i < stacks; ++i) {
      std::array<uint64_t, 100> frames{};
      for (uint64_t& frame : frames) frame = 0x1000 + random() % 2;
      const Task task{Pid{1}, Tid{1}};
      const Time time = TraceBuilder::kStart + Duration(i);
      writer.add({time, Cpu{0}, type, &task, writer.intern(CallChain{.user = frames}), {frames.data()}});
      writer.advance(time);
      if (i % 2000 == 1999) writer.close_segment();
    }
    return std::stod(shell("command time -f %M kreel flame -e demo:event -o /dev/null " + trace.finish(1s) +
                           " 2>&1 | tail -n 1")
                         .out);
  };
  EXPECT_LT((peak_kib(30'000) - peak_kib(10'000)) / 20'000, 5);
}

}  // namespace
}  // namespace kreel::test
