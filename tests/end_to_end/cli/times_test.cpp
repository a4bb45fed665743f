// Times as people type them, and what every command says of a trace that was cut off.
#include <gmock/gmock.h>

#include "support/json.h"
#include "support/trace_builder.h"

namespace kreel::test {
namespace {

using namespace std::chrono_literals;
using testing::AllOf;
using testing::HasSubstr;

// A call of 1 ms every 10 ms, for 10 s from 14:05:00.
class Times : public testing::Test {
 protected:
  Times() {
    trace.info.wall_clock = {TraceBuilder::kStart, 1'772'370'300'000'000'000, 3600, "CET"};
    trace.declare("raw_syscalls:sys_enter", "id:s64");
    trace.declare("raw_syscalls:sys_exit", "id:s64 ret:s64");
    for (Duration at = 0s; at < 10s; at += 10ms)
      trace.at(at).add("raw_syscalls:sys_enter").at(at + 1ms).add("raw_syscalls:sys_exit");
  }

  // The last 2 s are past the watermark.
  std::string cut_off() {
    trace.writer().advance(TraceBuilder::kStart + 8s);
    trace.writer().flush();
    return trace.path();
  }

  TraceBuilder trace;
  TempDir folder;
};

TEST_F(Times, ABareNumberIsRefusedWithItsUnitsOffered) {
  const std::string path = trace.finish(10s);
  for (const Arguments& command : {Arguments{"diagnose", "--from", "9", path},
                                   {"trace", "--to", "9", path},
                                   {"kmemleak", "--min-age", "9", path},
                                   {"record", "--preset", "counters", "-o", folder / "out", "-d", "9"}}) {
    const Outcome outcome = kreel(command);
    EXPECT_EQ(outcome.status, 2) << command[0];
    EXPECT_THAT(outcome.err, AllOf(HasSubstr("9s"), HasSubstr("9ms")));
  }
  EXPECT_EQ(kreel_json({"info", "--from", "0", path}).at("events"), 2000);
  EXPECT_EQ(kreel_json({"latency", "syscalls", "--than", "0.5", path}).at("outlier_count"), 1000);
  EXPECT_EQ(kreel_json_lines({"latency", "syscalls", "-i", "2000", path}).size(), 5U);
}

TEST_F(Times, TheEndCanCountFromTheStart) {
  const std::string path = trace.finish(10s);
  for (const std::string from : {"2s", "14:05:02"})
    EXPECT_EQ(kreel_json({"info", "--from", from, "--to", "+300ms", path}).at("events"), 60);
  EXPECT_EQ(kreel_json({"info", "--to", "+300ms", path}).at("events"), 60);
}

TEST_F(Times, ATimeOutsideTheTraceGetsItsRangeInTheTermsAsked) {
  const std::string path = trace.finish(10s);
  for (Arguments command :
       {Arguments{"trace", path}, {"latency", "syscalls", path}, {"cut", "-o", folder / "out", path}}) {
    command.insert(command.end(), {"--from", "20s", "--to", "+1s"});
    EXPECT_THAT(kreel(command).err, HasSubstr("holds 0s to 10.0"));
    // Before the machine had started.
    command.end()[-3] = "09:00:00";
    command.back() = "09:00:01";
    EXPECT_THAT(kreel(command).err,
                HasSubstr("holds 2026-03-01 14:05:00.000 +01:00 (CET) to 2026-03-01 14:05:10.000"));
  }
}

TEST_F(Times, WhoeverAsksByTheClockIsAnsweredByIt) {
  trace.gap(2500ms, 2600ms);
  const std::string path = trace.finish(10s);
  const Outcome events = kreel({"trace", "--from", "14:05:02", "--to", "+1s", path});
  EXPECT_THAT(events.out, HasSubstr(" 14:05:02.010000000: raw_syscalls:sys_enter"));
  EXPECT_THAT(events.err, HasSubstr("between 14:05:02.500"));
  EXPECT_THAT(kreel({"latency", "syscalls", "--than", "0", "--from", "14:05:02", "--to", "+5ms", path}).out,
              HasSubstr("14:05:02.000000"));
  EXPECT_THAT(kreel({"cut", "--fit", "1M", "--around", "14:05:03", "-o", folder / "out", path}).err,
              HasSubstr("kept 14:05:00"));
}

TEST_F(Times, AReaderThatHasSeenEnoughEndsTheCommandQuietly) {
  EXPECT_EQ(shell("kreel trace --json " + trace.finish(10s) + " | head -1").err, "");
}

TEST_F(Times, WhatAnAnalysisLeavesOutOfACutOffTraceIsCounted) {
  const std::string path = cut_off(), repaired = folder / "repaired";
  ASSERT_EQ(kreel({"repair", "-o", repaired, path}).status, 0);
  for (const std::string& file : {path, repaired}) {
    const Json report = kreel_json({"latency", "syscalls", file});
    EXPECT_EQ(report.at("count"), 800);
    EXPECT_THAT(report.at("warnings").dump(),
                AllOf(HasSubstr("left out 400 events"), HasSubstr("unfinished")));
  }
}

TEST_F(Times, EveryCommandSaysThatATraceIsUnfinished) {
  const std::string path = cut_off(), out = " -o " + folder / "out";
  for (const std::string& command : std::vector<std::string>{
           "info", "trace", "diagnose", "verify", "top -e raw_syscalls:sys_exit", "cut" + out,
           "cut --to 1s" + out, "redact" + out, "repack" + out, "repair" + out, "symbolize" + out,
           "report" + out, "export --format jsonl" + out}) {
    EXPECT_THAT(shell("kreel " + command + " " + path).err, HasSubstr("unfinished")) << command;
  }
  for (const std::string query : {"select count(*) from tasks", "select * from gaps"})
    EXPECT_THAT(kreel({"sql", path, query}).err, HasSubstr("unfinished")) << query;
}

}  // namespace
}  // namespace kreel::test
