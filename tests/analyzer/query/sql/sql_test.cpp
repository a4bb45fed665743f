#include <gmock/gmock.h>

#include "analyzer/query/sql/completion.h"
#include "analyzer/render/cells.h"
#include "format/base/error.h"
#include "format/model/counter_notes.h"
#include "support/trace_builder.h"

namespace kreel::test {

using namespace analyzer;

namespace {

using namespace std::chrono_literals;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;

class Sql : public testing::Test, private QueryResult {
 protected:
  void open(Duration end, const Selection& selection = {}) {
    reader.emplace(TraceReader::open(trace.finish(end)));
    database.emplace(*reader, selection);
  }

  // The rows as CSV, with a space for each line's end.
  std::string rows(const std::string& script) {
    text_.clear();
    for (size_t position = 0; position < script.size();) position = database->run(script, position, *this);
    std::ranges::replace(text_, '\n', ' ');
    return text_.substr(0, text_.size() - 1);
  }

  void expect_refusal(const std::string& script, const std::string& message) {
    EXPECT_THAT([&] { rows(script); }, ThrowsMessage<Error>(HasSubstr(message)));
  }

  TraceBuilder trace;
  std::optional<TraceReader> reader;
  std::optional<TraceDatabase> database;
  std::vector<std::string> columns;
  QueryOutcome outcome;

 private:
  void begin(std::span<const std::string> names) override { columns.assign(names.begin(), names.end()); }
  void add(std::span<const Cell> row) override {
    for (const Cell& cell : row) append_csv(text_.append(&cell == row.data() ? "" : ","), cell);
    text_ += '\n';
  }
  void end(const QueryOutcome& result) override { outcome = result; }

  std::string text_;
};

TEST_F(Sql, HasPercentilesAndClockTimes) {
  trace.info.wall_clock = {TraceBuilder::kStart, 1'772'323'200'000'000'000, 3600};
  trace.declare("test:one", "size");
  for (const int size : {40, 10, 30, 20}) trace.at(2s).add("test:one", {{"size", size}});
  open(5s);
  EXPECT_EQ(rows("SELECT median(size) = 25, percentile(size, 0) = 10, percentile(size, 75) = 32.5, "
                 "percentile(size, 100) = 40 FROM one"),
            "1,1,1,1");
  EXPECT_EQ(rows("SELECT median(NULL) IS NULL, (SELECT median(size) FROM one WHERE 0) IS NULL FROM one"),
            "1,1");
  expect_refusal("SELECT percentile(size, 101) FROM one", "from 0 to 100");
  expect_refusal("SELECT percentile(size, size) FROM one", "the same p");
  expect_refusal("SELECT median(comm) FROM one", "take numbers");
  EXPECT_EQ(rows("SELECT DISTINCT wall_time(time_ns), unix_ns(time_ns), trace_time('01:00:02') FROM one"),
            "2026-03-01T01:00:02.000000+01:00,1772323202000000000,2000000000");
  expect_refusal("SELECT trace_time('noon:ish')", "is not a time");
}

TEST_F(Sql, GivesEachFieldATypedColumn) {
  trace.declare("test:all", "small:s32 big site:symbol name:string blob:bytes args:2 pid:s32");
  const uint64_t site = trace.address_of("caller");
  trace.at(5us).cpu(1).task(11, "worker", 10);
  trace.add("test:all", {{"small", -3},
                         {"big", UINT64_MAX},
                         {"site", site},
                         {"name", "x"},
                         {"blob", "\x01\xff"},
                         {"args", 7},
                         {"pid", 99}});
  open(1s);

  EXPECT_EQ(rows("SELECT * FROM \"all\""),
            "5000,1,10,11,worker,-3,18446744073709551615,0xffffffff81000010,caller,x,01ff,7,0,99");
  EXPECT_THAT(columns, ElementsAre("time_ns", "cpu", "pid", "tid", "comm", "small", "big", "site",
                                   "site_symbol", "name", "blob", "args_0", "args_1", "field_pid"));
  EXPECT_EQ(rows("SELECT big + 0, unsigned(big), address(site + 1) FROM \"test:all\" WHERE site = "
                 "0xffffffff81000010"),
            "-1,18446744073709551615,0xffffffff81000011");
  EXPECT_EQ(rows("SELECT event, fields ->> 'small', fields ->> 'site' FROM events"),
            "test:all,-3,0xffffffff81000010");
  EXPECT_EQ(rows("SELECT syscall_name(1), errno_name(-2), log2_bucket(1023), log2_bucket(-1), address(NULL)"),
            "write,ENOENT,512,0,");
}

TEST_F(Sql, TellsApartNamesThatClashOrAreNoNames) {
  trace.declare("a:same", "x X field_cpu cpu \"),y(--\xff");
  trace.declare("b:SAME", "x");
  trace.declare("c:events", "x");
  trace.declare("d:sqlite_master", "x");
  trace.declare("e:\"; DROP\n", "x");
  trace.declare("f:twice", "x:s32");
  trace.declare("f:twice", "x:string");
  trace.add("a:same", {{"x", 1}, {"X", 2}, {"field_cpu", 3}, {"cpu", 4}, {"\"),y(--\xff", 5}});
  for (const char* name : {"b:SAME", "c:events", "d:sqlite_master", "e:\"; DROP\n", "f:twice"})
    trace.add(name, {{"x", 6}});
  open(1s);

  EXPECT_EQ(rows(R"(SELECT x, X_2, field_cpu, field_cpu_2, """),y(--\xff" FROM a_same)"), "1,2,3,4,5");
  for (const std::string table :
       {"b_SAME", "c_events", "event_sqlite_master", "___DROP_", R"("e:""; DROP\n")"})
    EXPECT_EQ(rows("SELECT x FROM " + table), "6") << table;
  EXPECT_EQ(rows("SELECT x_int, x_text FROM twice"), "6,");
  EXPECT_EQ(rows("SELECT count(*) FROM events"), "6");
}

TEST_F(Sql, JoinsEventsToTheFramesOfTheirStacks) {
  trace.declare("cpu-clock", "", EventSource::software);
  trace.at(1ms).stack({"inner", "outer"}).add("cpu-clock");
  trace.writer().close_segment();
  trace.at(2ms).stack({"other", "outer"}).add("cpu-clock").at(3ms).stack({"inner", "outer"}).add("cpu-clock");
  trace.add("cpu-clock");
  open(1s);

  EXPECT_EQ(rows("SELECT stack, count(*) FROM cpu_clock GROUP BY stack_id ORDER BY 1"),
            R"(,1 "outer;inner",2 "outer;other",1)");
  EXPECT_EQ(
      rows("SELECT depth, function FROM cpu_clock JOIN stacks USING (stack_id) WHERE time_ns = 2000000"),
      "0,other 1,outer");
  EXPECT_EQ(rows("SELECT count(*) FROM stacks"), "4");
}

TEST_F(Sql, HasARowForEachUserOfATid) {
  trace.declare("test:a", "");
  trace.at(1ms).task(7, "old").add("test:a").at(2ms).add("kreel:task_exit");
  trace.at(3ms).task(7, "sh", 7, 3ms).add("kreel:task_start", {{"parent_pid", 1}, {"parent_tid", 2}});
  trace.at(4ms).task(7, "new", 7, 3ms).add("test:a").add("test:a");
  open(1s);
  EXPECT_EQ(rows("SELECT comm, start_ns, exit_ns, parent_tid, events FROM tasks"),
            "old,,2000000,,1 new,3000000,,2,2");
}

class SqlSlices : public Sql {
 protected:
  SqlSlices() {
    trace.info.cpus = {Cpu{0}};
    trace.declare("sched:sched_switch", "prev_pid:s32 prev_state next_pid:s32");
    trace.declare("sched:sched_waking", "pid:s32");
    trace.at(10ns).task(1, "a").stack({"wait"});
    trace.add("sched:sched_switch", {{"prev_pid", 1}, {"prev_state", 2}, {"next_pid", 2}});
    trace.at(20ns).task(2, "b").add("sched:sched_waking", {{"pid", 1}});
    trace.at(30ns).add("sched:sched_switch", {{"prev_pid", 2}, {"prev_state", 1}, {"next_pid", 1}});
    trace.gap(50ns, 60ns, 4);
  }
};

TEST_F(SqlSlices, EndWhereEventsWereLost) {
  open(100ns);
  EXPECT_EQ(rows("SELECT start_ns, end_ns, state, begins, ends, waker_comm, stack FROM slices WHERE tid = 1"),
            "0,10,running,edge,seen,, 10,20,D,seen,seen,b,wait 20,30,runnable,seen,seen,b,wait "
            "30,50,running,seen,gap,,");
  EXPECT_THAT(texts_of(outcome.warnings), ElementsAre(HasSubstr("4 events lost")));
  EXPECT_EQ(rows("SELECT * FROM gaps"), "50,60,10,,lost,4,,");
}

TEST_F(SqlSlices, AreClippedToTheSelection) {
  open(100ns, {.range = {TraceBuilder::kStart + 15ns, TraceBuilder::kStart + 25ns}, .pids = {Pid{1}}});
  EXPECT_EQ(rows("SELECT start_ns, end_ns, state, begins, ends FROM slices"),
            "15,20,D,edge,seen 20,25,runnable,seen,edge");
}

TEST_F(Sql, FindsTheSliceAroundEachEventInAFewSteps) {
  constexpr int kSwitches = 2000;
  trace.info.cpus = {Cpu{0}};
  trace.declare("sched:sched_switch", "prev_pid:s32 prev_state next_pid:s32");
  trace.declare("test:a", "");
  for (int i = 0; i < kSwitches; ++i) {
    trace.at(i * 10us).task(1 + i % 2, "t");
    trace.add("sched:sched_switch", {{"prev_pid", 1 + i % 2}, {"next_pid", 2 - i % 2}});
    trace.at(i * 10us + 5us).task(2 - i % 2, "t").add("test:a");
  }
  open(kSwitches * 10us);
  for (const std::string query : {"SELECT sum(state = 'running') FROM a JOIN slices s ON s.tid = a.tid AND "
                                  "time_ns BETWEEN start_ns AND end_ns",
                                  "SELECT sum(state = 'running') FROM a LEFT JOIN slices s ON s.tid = a.tid "
                                  "AND start_ns <= time_ns AND end_ns > time_ns",
                                  "SELECT sum(a.tid = (SELECT tid FROM slices WHERE state = 'running' AND "
                                  "a.time_ns BETWEEN start_ns AND end_ns)) FROM a",
                                  "SELECT count(*) / 2 FROM a CROSS JOIN slices ON start_ns < time_ns + 0.5 "
                                  "AND end_ns >= '' || time_ns",
                                  "SELECT count((SELECT 1 FROM slices s WHERE s.tid = a.tid AND start_ns < "
                                  "time_ns ORDER BY start_ns DESC)) FROM a"}) {
    EXPECT_EQ(rows(query), std::to_string(kSwitches)) << query;
    EXPECT_THAT(outcome.lookup_steps, testing::AllOf(testing::Gt(0), testing::Lt(200 * kSwitches))) << query;
  }
}

TEST_F(Sql, RestoresCountersThatDidNotChange) {
  trace.info.settings.set(counter_notes::kIntervalSetting, "1000000000");
  for (const int second : {0, 1, 2}) {
    trace.at(second * 1s);
    if (second != 1)
      trace.add("kreel:counter", {{"group", "g"}, {"name", "a_total"}, {"value", 10 + second}});
    trace.add("kreel:counter", {{"group", "g"}, {"name", "#"}, {"value", second}});
    trace.writer().close_segment();
  }
  open(3s);
  EXPECT_EQ(rows("SELECT name, value, rate FROM counters WHERE time_ns >= 1e9"),
            "g.a_total,10,0 g.a_total,12,2");
}

TEST_F(Sql, SaysWhatIsWrongWithAStatementAndGoesOn) {
  trace.declare("sched:sched_waking", "prio");
  trace.add("sched:sched_waking");
  open(1s);
  expect_refusal("SELECT * FROM sched_wakin", "did you mean 'sched_waking'");
  expect_refusal("SELECT 1;\nSELECT pri FROM sched_waking",
                 "'prio'?\n  line 2: SELECT pri FROM sched_waking\n" + std::string(17, ' ') + "^");
  expect_refusal("SELECT 1 FROM events WHERE comm = \"firefox\"", "single quotes");
  expect_refusal("SELECT 1 FROM events WHERE comm = \u2018dd\u2019", "plain quotes");
  expect_refusal("SELECT 1 FROM events WHERE cpu = ?", "parameter");
  expect_refusal("DELETE FROM events", "may not be modified");
  expect_refusal("SELECT * FROM slices", "kreel-record --preset sched");
  expect_refusal("SELECT * FROM counters", "kreel-record --counters");
  EXPECT_EQ(rows("SELECT count(*) FROM events"), "1");
}

TEST_F(Sql, CompletesWhatFitsThePlace) {
  trace.declare("sched:sched_switch", "prev_pid prev_state");
  trace.declare("test:order", "precision");
  open(1s);
  const Completer completer(*database, std::array<std::string_view, 2>{".schema", ".stats"});
  EXPECT_THAT(completer.complete("select * from s", "").choices,
              ElementsAre("sched_switch", "slices", "stacks"));
  EXPECT_THAT(completer.complete("select * from or", "").choices, ElementsAre("\"order\""));
  EXPECT_EQ(completer.complete("select s.pre", " from sched_switch s").common, "prev_");
  EXPECT_THAT(completer.complete("sel", "").choices, ElementsAre("SELECT"));
  EXPECT_THAT(completer.complete("select syscall_", "").choices, ElementsAre("syscall_name("));
  EXPECT_THAT(completer.complete(".sc", "").choices, ElementsAre(".schema"));
}

// 40 chunks of 10 us, in 4 segments. In each, one CPU has 500 events of one type, in pairs at one time.
class SqlIndex : public Sql {
 protected:
  static constexpr int kChunks = 40, kEvents = 500;

  SqlIndex() {
    trace.declare("test:a", "n noise label:string");
    trace.declare("test:b", "n noise label:string");
    uint64_t noise = 1;
    for (int chunk = 0; chunk < kChunks; ++chunk) {
      trace.cpu(chunk % 4).task(1 + chunk % 3, "t");
      for (int i = 0; i < kEvents; ++i) {
        noise = noise * 6364136223846793005 + 1442695040888963407;
        trace.at(chunk * 10us + i / 2 * 40ns);
        trace.add(chunk % 5 == 0 ? "test:b" : "test:a",
                  {{"n", chunk * kEvents + i}, {"noise", noise}, {"label", "0" + std::to_string(i % 7)}});
      }
      if (chunk == 1) trace.gap(10us, 11us, 9);
      chunk % 10 == 9 ? trace.writer().close_segment() : trace.writer().flush();
    }
    open(kChunks * 10us);
  }
};

TEST_F(SqlIndex, ReadsOnlyTheChunksWithinTheLimits) {
  const std::vector<std::pair<std::string, int>> cases{
      {"events", 40},
      {"events WHERE time_ns >= 100000 AND time_ns <= 129999", 3},
      {"events WHERE time_ns BETWEEN 1e5 AND '129999.0'", 3},
      {"events WHERE cpu = 1", 10},
      {"events WHERE cpu IN (1, '2', 77)", 20},
      {"events WHERE cpu >= 3", 10},
      {"events WHERE event = 'test:b'", 8},
      {"events WHERE event IN ('test:b', 'none')", 8},
      {"b WHERE cpu = 0 AND time_ns >= 2 * 100000", 1},
      {"events WHERE time_ns > 1e30", 0}};
  for (const auto& [source, chunks] : cases) {
    EXPECT_EQ(rows("SELECT count(*) FROM " + source), std::to_string(chunks * kEvents)) << source;
    EXPECT_EQ(outcome.chunks_read, chunks) << source;
    // The reader's own count, which has the small frames between the chunks in it too.
    const double size = reader->file_size();
    EXPECT_NEAR(outcome.bytes_read, size * chunks / kChunks, size / 20) << source;
  }
  rows("SELECT count(*) FROM b");
  EXPECT_THAT(texts_of(outcome.warnings), ElementsAre(HasSubstr("9 events lost")))
      << "a skipped chunk still has its gap";
  EXPECT_EQ(rows("SELECT n FROM a ORDER BY time_ns LIMIT 1"), "500");
  EXPECT_LT(outcome.chunks_read, 5);
}

TEST_F(SqlIndex, GivesTheRowsOfAPlainTableWhateverTheOperand) {
  rows("CREATE TABLE plain AS SELECT time_ns, cpu, event, n, label FROM b");
  for (const std::string column : {"time_ns", "cpu", "event"}) {
    for (const std::string op : {"=", "<", "<=", ">", ">=", "IN"}) {
      for (const std::string value : {"1", "50040", "50040.0", "50039.5", "0.5", "-1", "'50040'", "' 1.0 '",
                                      "'test:b'", "'TEST:B' COLLATE NOCASE", "x'31'", "NULL", "9e999",
                                      "-9e999", "9223372036854775807", "-9223372036854775808"}) {
        const std::string condition =
            " WHERE " + column + " " + op + " (" + value + (op == "IN" ? ", 3)" : ")");
        EXPECT_EQ(rows("SELECT count(*), sum(n) FROM b" + condition),
                  rows("SELECT count(*), sum(n) FROM plain" + condition))
            << condition;
      }
    }
  }
}

TEST_F(SqlIndex, JoinsAsPlainTablesDoInAFewPasses) {
  rows(
      "CREATE TABLE plain AS SELECT * FROM a; CREATE INDEX by_time ON plain(time_ns); CREATE INDEX by_n ON "
      "plain(n);"
      "CREATE INDEX by_tid ON plain(tid, time_ns); CREATE INDEX by_cpu ON plain(cpu, time_ns);"
      "CREATE TABLE keys(k INTEGER); WITH RECURSIVE r(k) AS (VALUES(0) UNION SELECT k + 1 FROM r WHERE k < "
      "99) "
      "INSERT INTO keys SELECT k FROM r; ANALYZE");
  for (const std::string query :
       {"SELECT count(*), sum(y.tid) FROM @ x JOIN @ y ON y.n = x.n + 1",
        ("SELECT count(*) FROM @ x JOIN @ y ON y.cpu = x.cpu AND y.time_ns BETWEEN x.time_ns - 50 AND "
         "x.time_ns + 50.5"),
        "SELECT sum((SELECT min(time_ns) FROM @ y WHERE y.tid = x.tid AND y.time_ns > x.time_ns)) FROM @ x",
        "SELECT sum((SELECT n FROM @ y WHERE y.n < x.n ORDER BY n DESC LIMIT 1)) FROM @ x",
        "SELECT count(*), count(y.n) FROM @ x LEFT JOIN @ y ON y.n = x.n * 2 AND y.cpu = 1",
        "SELECT count(*), count(k) FROM keys RIGHT JOIN @ y ON y.time_ns = k * 1000 AND y.cpu = 1",
        "SELECT count(*) FROM @ x JOIN @ y ON y.n = x.n + 1 OR y.time_ns = x.time_ns",
        "SELECT count(*) FROM @ WHERE time_ns = 10000 OR (cpu = 1 AND time_ns < 10100)",
        ("SELECT sum(y.n) FROM keys CROSS JOIN @ y ON y.n <= k * 400 AND y.noise >= k * 1e17 AND y.tid = 1 + "
         "k % 3"),
        "SELECT count(*) FROM keys CROSS JOIN @ y ON y.label = k",
        "SELECT count(*) FROM keys CROSS JOIN @ y ON y.label = '0' || k AND y.cpu = k / 45"}) {
    const auto on = [&](const std::string& table) {
      std::string text;
      for (const char c : query) text += c == '@' ? table : std::string(1, c);
      return rows(text);
    };
    const std::string expected = on("plain");
    EXPECT_EQ(on("a"), expected) << query;
    EXPECT_LE(outcome.chunks_read, 8 * kChunks) << query;
    EXPECT_LE(outcome.lookup_steps, 1000 * kChunks * kEvents) << query;
    EXPECT_LE(outcome.rows_copied, 2 * kChunks * kEvents) << query;
  }
}

TEST_F(SqlIndex, LooksUpAFewMomentsWithoutACopy) {
  EXPECT_EQ(
      rows("SELECT count(*) FROM (VALUES (10000), (210000), (390000)) CROSS JOIN a ON time_ns = column1"),
      "6");
  EXPECT_EQ(outcome.chunks_read, 3);
  EXPECT_EQ(outcome.rows_copied, 0);
}

}  // namespace
}  // namespace kreel::test
