// top and num-dist on built traces, for the cases that a workload cannot be made to give.
#include <gmock/gmock.h>

#include "support/event_formats.h"
#include "support/rows.h"
#include "support/trace_builder.h"

namespace kreel::test {
namespace {

using namespace std::chrono_literals;
using testing::HasSubstr;

class Tally : public testing::Test {
 protected:
  Arguments on_trace(Arguments arguments) {
    if (!std::exchange(is_finished, true)) trace.finish(1s);
    arguments.push_back(trace.path());
    return arguments;
  }
  Json rows(const Arguments& arguments) { return kreel_json(on_trace(arguments)).at("rows"); }
  std::string refusal(const Arguments& arguments) {
    const Outcome outcome = kreel(on_trace(arguments));
    EXPECT_EQ(outcome.status, 2);
    return outcome.err;
  }

  TraceBuilder trace;
  bool is_finished = false;
};

TEST_F(Tally, TopRanksByTopByBeforeEarlierColumns) {
  trace.declare("t:switch", "prev_pid:s32 prev_comm:string");
  trace.declare("t:ran", "pid:s32 runtime");
  for (int i = 0; i < 3; ++i) trace.add("t:switch", {{"prev_pid", 1}, {"prev_comm", "often"}});
  trace.add("t:switch", {{"prev_pid", 2}, {"prev_comm", "long"}});
  trace.add("t:ran", {{"pid", 2}, {"runtime", 900}}).add("t:ran", {{"pid", 1}, {"runtime", 5}});
  const auto names = [&](const std::string& sum) {
    return column(rows({"top", "-e", "t:switch//key=prev_pid/,t:ran//key=pid/" + sum + "=runtime/"}), "comm");
  };
  EXPECT_EQ(names("top-by"), Json({"long", "often"}));
  EXPECT_EQ(names("top-add"), Json({"often", "long"}));
}

TEST_F(Tally, AStoredKeyYieldsToTheOptionAndThatToTheSelector) {
  EventType& type = trace.declare("t:e", "cpu irq name:string");
  type.attributes.set("key", "irq");
  type.attributes.set("comm", "name");
  trace.cpu(1).add("t:e", {{"cpu", 7}, {"irq", 24}, {"name", "disk"}});
  EXPECT_EQ(rows({"top"}).at(0),
            Json({{"name", "24"}, {"irq", 24}, {"comm", "disk"}, {"count", 1}, {"t:e", 1}}));
  EXPECT_EQ(rows({"top", "--only-comm"}).at(0).at("key_name"), "disk");
  EXPECT_EQ(rows({"top", "--key", "cpu"}).at(0).at("cpu"), 7);
  EXPECT_EQ(rows({"top", "--by", "cpu"}).at(0), Json({{"name", "1"}, {"cpu", 1}, {"count", 1}, {"t:e", 1}}));
  EXPECT_EQ(rows({"top", "--by", "cpu", "-e", "t:e//key=name+CPU/"}).at(0).at("name"), "disk 1");
}

TEST_F(Tally, AnEventThatWasRecordedTwiceCountsOnce) {
  const TypeId whole = trace.declare("t:e", "size").id;
  EventType& large = trace.declare("t:e", "size");
  large.filter = "size > 5";
  large.attributes.set("alias", "large");
  const TypeId second = large.id, third = trace.declare("t:e", "size").id;
  const Task task{Pid{5}, Tid{5}};
  for (const uint64_t size : {1U, 7U, 9U}) {
    for (const TypeId type : {whole, second, third}) {
      if (type != second || size > 5)
        trace.writer().add({TraceBuilder::kStart + Duration(size), Cpu{}, type, &task, {}, {&size}});
    }
  }
  const Json report = kreel_json(on_trace({"top"}));
  EXPECT_EQ(report.at("count"), 3);
  EXPECT_EQ(report.at("totals"), Json({{"t:e", 3}, {"large", 2}}));
  EXPECT_EQ(kreel_json(on_trace({"top", "-e", "t:e/size < 8/,t:e/size > 2/"})).at("count"), 3);
}

TEST_F(Tally, ARecordingOfSomeTasksCountsThemAndTheirChildren) {
  trace.info.scope.pids = {Pid{5}};
  trace.declare("t:e", "size").whole_machine = true;
  trace.at(1ms).task(6, "child").add("kreel:task_start", {{"parent_pid", 5}, {"parent_tid", 5}});
  trace.at(9ms).task(5, "target").add("t:e").task(6, "child").add("t:e").task(7, "other").add("t:e");
  EXPECT_EQ(column(rows({"top", "--from", "5ms"}), "comm"), Json({"target", "child"}));
  EXPECT_EQ(column(rows({"top", "--all"}), "comm"), Json({"target", "child", "other"}));
  EXPECT_EQ(column(rows({"top", "--pid", "7"}), "comm"), Json({"other"}));
  const Json report = kreel_json(on_trace({"num-dist", "-e", "t:e//num=size/"}));
  EXPECT_EQ(std::pair(report.at("count"), report.at("out_of_scope")), std::pair(Json(2), Json(1)));
}

TEST_F(Tally, ARenamedTaskKeepsItsRowAndAReusedTidDoesNot) {
  trace.declare("t:e", "");
  trace.task(5, "sh", 5, 1ms).at(2ms).add("t:e").task(5, "ls", 5, 1ms).add("t:e");
  trace.task(5, "other", 5, 3ms).at(4ms).add("t:e");
  EXPECT_EQ(column(rows({"top"}), "comm"), Json({"ls", "other"}));
  EXPECT_EQ(column(rows({"top"}), "count"), Json({2, 1}));
}

TEST_F(Tally, KeysAreShownInTheKernelsWords) {
  trace.declare("t:drop", "location:symbol");
  trace.declare(make_format({{"int vec", 4}, {"__u8 saddr[4]", 4}},
                            R"("%s %pI4", __print_symbolic(REC->vec, { 3, "NET_RX" }), REC->saddr)")
                    .type);
  trace.add("t:drop", {{"location", trace.address_of("tcp_drop")}});
  trace.add("test:sample", {{"vec", 3}, {"saddr", "\x0a\x01\x02\x03"}});
  EXPECT_EQ(rows({"top", "-e", "t:drop//key=location/"}).at(0).at("location_name"), "tcp_drop");
  EXPECT_EQ(rows({"top", "-e", "test:sample//key=vec+saddr/"}).at(0).at("name"), "NET_RX 10.1.2.3");
  EXPECT_THAT(refusal({"top", "-e", "t:drop//key=location/,test:sample//key=saddr/"}),
              HasSubstr("cannot share rows"));
}

TEST_F(Tally, EachIntervalStandsAlone) {
  trace.declare("t:e", "n").attributes.set("num", "n");
  trace.at(100ms).add("t:e", {{"n", 1}}).add("t:e", {{"n", 2}}).at(700ms).add("t:e", {{"n", 9}});
  for (const std::string analysis : {"top", "num-dist"}) {
    const Json reports = kreel_json_lines(on_trace({analysis, "-i", "250ms"}));
    EXPECT_EQ(column(reports, "count"), Json({2, 0, 1, 0})) << analysis;
    EXPECT_EQ(reports.at(2).at("rows").at(0).at("count"), 1) << analysis;
    EXPECT_EQ(column(rows({analysis, "--from", "500ms"}), "count"), Json({1})) << analysis;
  }
}

TEST_F(Tally, ASumBeyond64BitsDoesNotWrap) {
  trace.declare("t:e", "n");
  for (int i = 0; i < 4; ++i) trace.add("t:e", {{"n", uint64_t{1} << 63}});
  EXPECT_EQ(rows({"top", "-e", "t:e//top-by=n/"}).at(0).at("t:e.n"), 0x1p65);
  EXPECT_EQ(rows({"num-dist", "-e", "t:e//num=n/"}).at(0).at("sum"), 0x1p65);
}

TEST_F(Tally, QuantilesRunThroughZero) {
  trace.declare("t:e", "n:s32 raw");
  for (int n = -60; n < 40; ++n) trace.add("t:e", {{"n", n}, {"raw", n}});
  const Json row = rows({"num-dist", "-e", "t:e//num=n/"}).at(0);
  for (const auto& [key, value] : std::map<std::string, double>{{"sum", -1050},
                                                                {"min", -60},
                                                                {"mean", -10.5},
                                                                {"p50", -11},
                                                                {"p95", 34},
                                                                {"p99", 38},
                                                                {"max", 39}})
    EXPECT_EQ(row.at(key), value) << key;
  EXPECT_NEAR(row.at("stddev"), 28.866, 0.001);
  EXPECT_EQ(row.at("below_zero").at(0), Json({{"low", -63}, {"high", -31}, {"count", 29}}));
  EXPECT_EQ(rows({"num-dist", "-e", "t:e//num=raw/", "--signed"}).at(0).at("p50"), -11);
  EXPECT_EQ(kreel_json(on_trace({"num-dist", "-e", "t:e//num=n/", "--than=-2"})).at("outlier_count"), 41);
}

TEST_F(Tally, OnlyAKnownUnitMakesADuration) {
  trace.declare("t:e", "wait_us wait");
  trace.add("t:e", {{"wait_us", 1500}, {"wait", 7}}).add("t:e", {{"wait_us", 900}, {"wait", 7}});
  const Json report = kreel_json(on_trace({"num-dist", "-e", "t:e//delay=wait_us/", "--than", "1"}));
  EXPECT_EQ(report.at("rows").at(0).at("min_ns"), 900'000);
  EXPECT_EQ(column(report.at("outliers"), "duration_ns"), Json({1'500'000}));
  EXPECT_EQ(rows({"num-dist", "-e", "t:e//delay=wait/"}).at(0).at("max"), 7);
  EXPECT_EQ(rows({"num-dist", "-e", "t:e//delay=wait/", "--unit", "ms"}).at(0).at("max_ns"), 7'000'000);
  EXPECT_THAT(refusal({"num-dist", "-e", "t:e//delay=wait/", "--than", "1ms"}), HasSubstr("--unit"));
  EXPECT_THAT(refusal({"num-dist", "-e", "t:e"}), HasSubstr("It has: wait_us, wait"));
}

TEST_F(Tally, EachEventGetsAHeatMapThatShowsLosses) {
  trace.declare("t:e", "a b:s32");
  trace.at(1ms).add("t:e", {{"a", 5}, {"b", -5}}).gap(200ms, 300ms);
  const TempDir folder;
  const Json report = kreel_json(
      on_trace({"num-dist", "-e", "t:e//num=a/,t:e//num=b/alias=<b>/", "--heatmap", folder / "map.svg"}));
  EXPECT_THAT(read_file(folder / "map.svg"), HasSubstr("events are missing"));
  EXPECT_THAT(read_file(folder / "map-2.svg"), HasSubstr("&#60;b&#62;: b"));
  EXPECT_THAT(report.at("warnings").dump(),
              testing::AllOf(HasSubstr("lost"), HasSubstr("1 value below zero")));
}

TEST_F(Tally, ARecordedFilterIsToldUnlessItWasJustTyped) {
  trace.declare("t:e", "n").filter = "n > 1";
  trace.add("t:e", {{"n", 2}});
  for (const std::string analysis : {"top", "num-dist"}) {
    const auto warnings = [&](const std::string& filter) {
      return kreel_json(on_trace({analysis, "-e", "t:e/" + filter + "/num=n/"})).at("warnings");
    };
    EXPECT_EQ(warnings(""), Json({"t:e was recorded only where n > 1"})) << analysis;
    EXPECT_EQ(warnings("n > 1"), Json::array()) << analysis;
  }
}

}  // namespace
}  // namespace kreel::test
