// A folder of traces is one recording.
#include <gmock/gmock.h>

#include <filesystem>

#include "support/rows.h"
#include "support/trace_builder.h"

namespace kreel::test {
namespace {

using namespace std::chrono_literals;
using testing::ElementsAre;
using testing::HasSubstr;

// 2026-03-01 00:00:00 UTC
constexpr Duration kMidnight = 1'772'323'200s;

class Folder : public testing::Test {
 protected:
  // A file of ten seconds that begins at this time of day, `uptime` after the builder's usual start. Task 7
  // has a tick in each second.
  void add(const std::string& name, Duration clock, const std::string& comm, Duration uptime = {},
           const std::function<void(TraceBuilder&)>& prepare = nullptr) {
    TraceBuilder trace;
    trace.info.host = "web1";
    trace.info.start += uptime;
    trace.info.wall_clock = {trace.info.start, (kMidnight + clock).count()};
    if (prepare) prepare(trace);
    if (trace.info.types_named("test:tick").empty()) trace.declare("test:tick", "number");
    for (int i = 0; i < 10; ++i)
      trace.at(uptime + 500ms + i * 1s)
          .task(7, comm)
          .stack({comm + "_work"})
          .add("test:tick", {{"number", i}});
    std::filesystem::copy_file(trace.finish(uptime + 10s), folder_ / name);
  }

  Json rows(const std::string& query, Arguments words = {}) const {
    words.insert(words.begin(), {"sql", folder_.path(), query});
    return kreel_json(words).at("rows");
  }

  TempDir folder_;
};

TEST_F(Folder, PlacesItsFilesByTheClockAndNotByName) {
  add("a.kreel", 2h, "later");
  add("b.kreel", 1h, "earlier");
  const Json found = rows("SELECT comm, stack, wall_time(time_ns) AS time FROM tick WHERE number = 3");
  EXPECT_THAT(column(found, "time"),
              ElementsAre("2026-03-01T01:00:03.500000+00:00", "2026-03-01T02:00:03.500000+00:00"));
  // Both boots have their function at the same address.
  EXPECT_THAT(column(found, "stack"), ElementsAre("earlier_work", "later_work"));
  const Json info = kreel_json({"info", folder_.path()});
  EXPECT_THAT(column(info.at("files"), "path"), ElementsAre(folder_ / "b.kreel", folder_ / "a.kreel"));
  EXPECT_EQ(row_with(info.at("gaps"), {{"reason", "unrecorded"}}).at("duration_ns"),
            Duration(1h - 10s).count());
  EXPECT_EQ(info.at("events"), 20);
  EXPECT_EQ(kreel_json({"info", folder_ / "a.kreel", folder_ / "b.kreel"}).at("files"), info.at("files"));
}

TEST_F(Folder, APidOfAnotherBootIsAnotherTask) {
  add("a.kreel", 1h, "first");
  add("b.kreel", 2h, "second");
  const Json tasks = rows("SELECT comm, start_ns, events FROM tasks WHERE tid = 7");
  EXPECT_THAT(column(tasks, "comm"), ElementsAre("first", "second"));
  EXPECT_THAT(column(tasks, "start_ns"), ElementsAre(nullptr, nullptr));
}

TEST_F(Folder, FindsATimeOfDayOrSaysWhyItCannot) {
  add("a.kreel", 1h, "monday");
  add("b.kreel", 24h + 5h, "tuesday");
  add("c.kreel", 48h + 5h, "wednesday");
  const std::string query = "SELECT comm, number FROM tick";
  EXPECT_EQ(rows(query, {"--from", "01:00:04", "--to", "01:00:05"}),
            Json::parse(R"([{"comm": "monday", "number": 4}])"));
  EXPECT_EQ(rows(query, {"--from", "-1s"}), Json::parse(R"([{"comm": "wednesday", "number": 9}])"));
  EXPECT_EQ(rows(query, {"--from", "2026-03-02 05:00:02", "--to", "+1s"}).at(0).at("comm"), "tuesday");
  const Outcome refused = kreel({"trace", "--from", "05:00:02", folder_.path()});
  EXPECT_EQ(refused.status, 2);
  EXPECT_THAT(refused.err, HasSubstr("on 2 days; add the date, as in '2026-03-03 05:00:02'"));
}

TEST_F(Folder, AnEventInTwoFilesCountsOnce) {
  add("a.kreel", 1h, "same");
  add("copy.kreel", 1h, "same");
  add("overlap.kreel", 1h + 6s, "same", 6s);
  EXPECT_EQ(rows("SELECT count(*) AS n, count(DISTINCT time_ns) AS times FROM tick"),
            Json::parse(R"([{"n": 16, "times": 16}])"));
}

TEST_F(Folder, AWrongClockAfterARebootLosesNothing) {
  add("a.kreel", 1h, "first");
  add("b.kreel", 1h + 2s, "second");
  const Json info = kreel_json({"info", folder_.path()});
  EXPECT_EQ(info.at("events"), 20);
  EXPECT_THAT(info.at("warnings").dump(), HasSubstr("b.kreel overlaps another boot"));
}

TEST_F(Folder, FilesThatBeginBefore1970CanBeCutIntoOne) {
  const auto set_clock = [](TraceBuilder& trace) { trace.info.wall_clock = {Time(24h), 1}; };
  add("a.kreel", {}, "first", {}, set_clock);
  add("b.kreel", {}, "second", 20s, set_clock);
  const TempDir elsewhere;
  const Outcome cut = kreel({"cut", "-o", elsewhere / "both.kreel", folder_.path()});
  ASSERT_EQ(cut.status, 0) << cut.err;
  EXPECT_EQ(kreel_json({"info", elsewhere / "both.kreel"}).at("events"), 20);
}

TEST_F(Folder, KeepsTheEventsOfAnEarlierKernel) {
  add("a.kreel", 1h, "old", {},
      [](TraceBuilder& trace) { trace.declare("test:tick", "number").print_format = "\"old\""; });
  add("b.kreel", 2h, "new", {}, [](TraceBuilder& trace) {
    trace.declare("test:other", "x");
    trace.declare("test:tick", "number extra");
  });
  EXPECT_THAT(column(rows("SELECT sum(number) AS sum FROM tick GROUP BY comm"), "sum"), ElementsAre(45, 45));
  EXPECT_THAT(rows("SELECT events FROM gaps WHERE start_ns = 0").dump(), HasSubstr("test:other"));
}

TEST_F(Folder, AnUnreadableFileCostsOnlyItself) {
  add("a.kreel", 1h, "fine");
  write_file(folder_ / "b.kreel", "");
  write_file(folder_ / "._a.kreel", "a note of macOS");
  write_file(folder_ / "notes.txt", "words");
  const Json info = kreel_json({"info", folder_.path()});
  EXPECT_EQ(info.at("events"), 10);
  EXPECT_THAT(info.at("warning_codes"), ElementsAre("damaged"));
  EXPECT_EQ(kreel({"verify", folder_.path()}).status, 3);
  EXPECT_EQ(kreel({"info", folder_ / "a.kreel", folder_ / "b.kreel"}).status, 1);
}

TEST_F(Folder, RefusesSeveralHostsAndNeverReplacesItsOwnFile) {
  add("a.kreel", 1h, "one");
  add("b.kreel", 2h, "two");
  const std::string before = read_file(folder_ / "b.kreel");
  EXPECT_EQ(kreel({"cut", "--to", "1s", "-o", folder_ / "b.kreel", folder_.path()}).status, 2);
  EXPECT_TRUE(read_file(folder_ / "b.kreel") == before);
  ASSERT_EQ(run({"gzip", folder_ / "b.kreel"}).status, 0);
  EXPECT_EQ(kreel({"cut", "-o", folder_ / "b.kreel.gz", folder_.path()}).status, 2);
  add("c.kreel", 3h, "three", {}, [](TraceBuilder& trace) { trace.info.host = "web2"; });
  EXPECT_THAT(kreel({"info", folder_.path()}).err,
              HasSubstr("different hosts (web1 and web2); 'kreel fleet'"));
}

TEST_F(Folder, ACutAcrossFilesKeepsTheirTimesNamesAndGap) {
  add("a.kreel", 1h, "first");
  add("b.kreel", 2h, "second");
  const TempDir out;
  ASSERT_EQ(kreel({"cut", "--from", "01:00:09", "--to", "02:00:01", "-o", out / "cut.kreel", folder_.path()})
                .status,
            0);
  const Json found =
      kreel_json({"sql", out / "cut.kreel", "SELECT stack, wall_time(time_ns) AS time FROM tick"}).at("rows");
  EXPECT_THAT(column(found, "stack"), ElementsAre("first_work", "second_work"));
  EXPECT_EQ(found.at(1).at("time"), "2026-03-01T02:00:00.500000+00:00");
  EXPECT_THAT(column(kreel_json({"info", out / "cut.kreel"}).at("gaps"), "reason"),
              ElementsAre("unrecorded"));
}

// Real recordings of three boots. The machine of the second froze.
TEST_F(Folder, DiagnoseFindsInEachFileWhatItFindsAlone) {
  std::vector<Json> alone;
  for (const std::string name : {"6.1/lockup-soft/trace", "6.1/lockup-frozen/trace", "6.12/diff/quota"}) {
    const std::string path = folder_ / (std::to_string(alone.size()) + ".kreel");
    std::filesystem::copy_file(source_path("testdata/" + name + ".kreel"), path);
    alone.push_back(kreel_json({"diagnose", path}).at("findings").at(0));
    alone.back()["file"] = path;
  }
  const Json together = kreel_json({"diagnose", folder_.path()}).at("findings");
  for (const Json& one : alone) {
    const Json found = row_with(together, {{"summary", one.at("summary")}, {"file", one.at("file")}});
    EXPECT_EQ(found.at("command"), one.at("command"));
    EXPECT_EQ(found.at("start_time").get<std::string>().substr(0, 19),
              one.at("start_time").get<std::string>().substr(0, 19));
  }
  // No thread lives through the time between two files.
  const Json why = kreel_json({"why", "--comm", "spinner", folder_.path()});
  EXPECT_LT(why.at("total_ns"), Duration(1min).count());
}

}  // namespace
}  // namespace kreel::test
