#include <gmock/gmock.h>
#include <unistd.h>

#include "format/base/strings.h"
#include "support/json.h"
#include "support/trace_builder.h"

namespace kreel::test {
namespace {

using namespace std::chrono_literals;
using testing::HasSubstr;

class SqlCommand : public testing::Test {
 protected:
  SqlCommand() {
    trace.declare("test:a", "n:s32");
    trace.at(1ms).task(1, "=1\x1b,\xff").add("test:a", {{"n", -5}});
    trace.at(2ms).task(2, "b").add("test:a", {{"n", 1234}}).gap(3ms, 4ms, 7);
    trace.finish(1s);
  }

  TraceBuilder trace;
  TempDir folder;
  const std::string path = trace.path();
  const std::string query = "SELECT comm, n, n, nullif(n, -5) / 4.0 AS part FROM a";
};

TEST_F(SqlCommand, PrintsEachFormatSafelyAndWarnsOfLosses) {
  const Outcome text = kreel({"sql", path, query});
  EXPECT_EQ(text.out,
            "comm            n   n_2   part\n"
            "=1\\x1b,\\xff    -5    -5      -\n"
            "b            1234  1234  308.5\n");
  EXPECT_THAT(text.err, HasSubstr("7 events lost"));
  EXPECT_EQ(kreel({"sql", "--csv", path, query}).out,
            "comm,n,n_2,part\n\"'=1\\x1b,\\xff\",-5,-5,\nb,1234,1234,308.5\n");
  const Json json = kreel_json({"sql", path, query});
  EXPECT_EQ(json.at("rows").at(0),
            Json({{"comm", "=1\x1b,\\xff"}, {"n", -5}, {"n_2", -5}, {"part", nullptr}}));
  EXPECT_THAT(json.at("warnings").at(0).get<std::string>(), HasSubstr("7 events lost"));
}

TEST_F(SqlCommand, TakesQueriesFromFilesAndPipes) {
  write_file(folder / "q.sql",
             "\xef\xbb\xbf-- a view\r\nCREATE VIEW v AS\r\n SELECT sum(n) AS s FROM a;\r\n");
  EXPECT_EQ(kreel({"sql", path, "-f", folder / "q.sql", "SELECT s FROM v", "--no-header"}).out, "1229\n");
  EXPECT_EQ(shell("printf '.mode csv\\nSELECT 1 a; SELECT max(n) b\\nFROM a' | kreel sql " + path).out,
            "a\n1\nb\n1234\n");
  EXPECT_EQ(shell("cat " + path + " | kreel sql - --pid 2 --no-header 'SELECT x.n FROM a x, a y'").out,
            "1234\n");
  EXPECT_THAT(kreel({"sql", path, ".schema test:a"}).out, HasSubstr("\n  n INTEGER,\n"));
}

TEST_F(SqlCommand, SaysWhatIsWrongWithARequest) {
  write_file(folder / "wide.sql", std::string("\xff\xfeS\0E\0", 6));
  write_file(folder / "loop.sql", ".read " + folder / "loop.sql");
  const std::vector<std::pair<Arguments, std::string>> cases{
      {{"sql", path, "SELEC 1"}, "syntax error"},
      {{"sql", path, " "}, "empty"},
      {{"sql", path}, "holds no query"},
      {{"sql", path, ".table"}, ".help"},
      {{"sql", path, "-f", folder / "wide.sql"}, "UTF-8"},
      {{"sql", path, "-f", folder / "loop.sql"}, "reads itself"},
      {{"sql", "-"}, "give the query"}};
  for (const auto& [arguments, message] : cases) {
    const Outcome outcome = kreel(arguments);
    EXPECT_EQ(outcome.status, 2) << message;
    EXPECT_THAT(outcome.err, HasSubstr(message));
    EXPECT_EQ(outcome.out, "");
  }
}

TEST_F(SqlCommand, ItsShellCompletesAndRemembers) {
  // Each line is typed once the terminal has shown as many prompts, so that none is typed ahead.
  const auto type = [&](const std::string& lines) {
    return shell(
               "export TERM=xterm XDG_STATE_HOME=" + folder.path() + "; cd " + folder.path() +
               "; : >screen; n=0; " + "for line in " + lines +
               "; do n=$((n + 1)); for try in {1..1200}; do " +
               "(( $(grep -c '> ' screen) >= n )) && break; sleep 0.05; done; printf \"$line\\n\"; done | " +
               "script -qefc 'kreel sql " + path + "' /dev/null >screen; cat screen")
        .out;
  };
  const std::string first = type("'nonsense;' 'sel\\t 4000 + count(*)' 'from eve\\t;' .quit");
  EXPECT_THAT(first, HasSubstr("syntax error"));
  EXPECT_THAT(first, HasSubstr("4002"));
  EXPECT_THAT(type("'\\020\\020' .quit"), HasSubstr("4002")) << "Ctrl-P twice recalls the query";
}

class SqlExamples : public testing::Test {
 protected:
  void SetUp() override {
    if (geteuid() != 0) GTEST_SKIP() << "recording needs root";
  }

  Json run_example(const std::string& name, const std::string& recording) {
    const Outcome recorded = shell("kreel-record -o " + trace + " " + recording);
    EXPECT_EQ(recorded.status, 0) << recorded.err;
    return kreel_json({"sql", trace, "-f", source_path("docs/examples/" + name)}).at("rows");
  }

  TempDir folder;
  const std::string trace = folder / "trace.kreel";
};

TEST_F(SqlExamples, CountSystemCalls) {
  const Json rows = run_example("syscall_counts.sql", "--preset syscalls -- known_calls calls 700 thread 45");
  EXPECT_EQ(rows.at(0), Json({{"syscall", "lseek"}, {"calls", 745}, {"errors", 745}}));
}

TEST_F(SqlExamples, SortWritesByLatency) {
  // A pipe holds 64 KiB, so the first write lasts through the reader's sleep. The reader makes 101 of its
  // own.
  const Json rows =
      run_example("write_latency.sql",
                  "-e 'syscalls:sys_e*_write' -- sh -c 'dd if=/dev/zero bs=128K count=1 status=none | "
                  "(dd bs=1 count=1 status=none; sleep 0.3; dd bs=1K count=100 "
                  "iflag=fullblock status=none) >/dev/null'");
  int writes = 0, slow = 0;
  for (const Json& row : rows) {
    writes += row.at("writes").get<int>();
    if (row.at("at_least_ns") >= 1 << 28) slow += row.at("writes").get<int>();
  }
  EXPECT_EQ(writes, 102);
  EXPECT_GE(slow, 1);
}

TEST_F(SqlExamples, AnEventThatWasRecordedTwiceIsInItsTableOnce) {
  const Outcome recorded =
      shell("kreel-record -o " + trace +
            " -e syscalls:sys_enter_write -e 'syscalls:sys_enter_write/count==2/stack/' -- dd if=/dev/zero "
            "of=/dev/null bs=2 count=9 iflag=count_bytes status=none");
  ASSERT_EQ(recorded.status, 0) << recorded.err;
  const auto count = [&](const std::string& table) {
    return kreel_json({"sql", trace, "SELECT count(*) n FROM " + table});
  };
  // Four writes of two bytes, and one of one.
  const Json whole = count("sys_enter_write"), part = count("sys_enter_write_2");
  EXPECT_EQ(whole.at("rows").at(0).at("n"), 5);
  EXPECT_EQ(whole.at("warnings"), Json::array());
  EXPECT_EQ(part.at("rows").at(0).at("n"), 4);
  EXPECT_THAT(part.at("warnings").dump(), HasSubstr("recorded only where count"));
  EXPECT_THAT(count("events").at("warnings").dump(), HasSubstr("recorded in several ways"));
}

TEST_F(SqlExamples, AddUpRunTime) {
  // A sandbox can hide the switches away from its own tasks. They cannot preempt a real-time task.
  if (shell("chrt -f 1 true").status != 0) GTEST_SKIP() << "real-time priorities are not allowed here";
  const Json rows =
      run_example("run_time.sql", "--preset sched -- chrt -f 1 known_calls name sql-spinner spin 300");
  const auto row =
      std::find_if(rows.begin(), rows.end(), [](const Json& one) { return one.at("comm") == "sql-spinner"; });
  ASSERT_NE(row, rows.end()) << rows;
  // Interrupts and a hypervisor take time that the task's own clock leaves out.
  EXPECT_THAT(row->at("running_ns").get<double>(), testing::AllOf(testing::Gt(270e6), testing::Lt(600e6)));
}

TEST_F(SqlExamples, FoldStacks) {
  double three = 0, one = 0;
  for (const Json& row : run_example("folded_stacks.sql", "--preset profile -F 997 -- three_to_one")) {
    const std::string line = row.at("folded");
    const int count = to_integer<int>(split(line, ' ').back()).value();
    if (line.find(";spin_three_parts") != std::string::npos) three += count;
    if (line.find(";spin_one_part") != std::string::npos) one += count;
  }
  EXPECT_NEAR(three / (three + one), 0.75, 0.05);
}

}  // namespace
}  // namespace kreel::test
