// Counts on the running kernel, against what a workload is known to do and what perf counts.
#include <gmock/gmock.h>
#include <unistd.h>

#include "support/decompressed.h"
#include "support/json.h"

namespace kreel::test {
namespace {

using testing::HasSubstr;

constexpr const char* kCountedCalls = "'syscalls:sys_enter_lseek/fd==777777/alias=calls/'";

int64_t count_of(const Json& report, const std::string& name) {
  for (const Json& row : report.at("rows")) {
    if (row.at("name") == name) return row.at("count");
  }
  throw std::runtime_error("nothing is named " + name + " in " + report.dump());
}

class Counting : public testing::Test {
 protected:
  void SetUp() override {
    if (geteuid() != 0) GTEST_SKIP() << "recording needs root";
  }

  std::string succeed(const std::string& command) const {
    const Outcome outcome = shell("cd " + folder.path() + "; " + command);
    EXPECT_EQ(outcome.status, 0) << command << "\n" << outcome.err;
    return outcome.out;
  }
  Json record(const std::string& arguments, const std::string& analysis = "stat") const {
    succeed("kreel-record " + arguments);
    return kreel_json({analysis, trace});
  }

  TempDir folder;
  std::string trace = folder / "trace.kreel";
};

// Starting a program takes a few faults more or less each time.
TEST_F(Counting, FaultsAndSwitchesAreThoseOfTheWorkload) {
  const int64_t to_start = count_of(record("--preset stat -- known_faults 0 0"), "page-faults");
  const Json report = record("--preset stat -- known_faults 5000 50");
  EXPECT_NEAR(count_of(report, "page-faults") - to_start, 5000, 20);
  EXPECT_EQ(count_of(report, "minor-faults") + count_of(report, "major-faults"),
            count_of(report, "page-faults"));
  EXPECT_GE(count_of(report, "context-switches"), 50);
  EXPECT_EQ(report["rows"][0]["estimated"], false);
}

// Both count one process, which waits for them, so the figures are equal.
TEST_F(Counting, AgreesWithPerfStat) {
  if (shell("command -v perf").status != 0) GTEST_SKIP() << "perf is not installed";
  write_file(folder / "script", R"(
    mkfifo go control answer
    sh -c 'exec 3<go; exec known_faults 3000 40' & work=$!
    until [[ $(cat /proc/$work/comm) == sh && $(cut -d' ' -f3 /proc/$work/stat) == S ]]; do sleep .02; done
    perf stat -x, -o perf.csv -e page-faults,context-switches -D -1 --control fifo:control,answer -p $work & perf=$!
    echo enable >control; head -1 answer
    kreel-record --count software --ready-file ready -p $work & recorder=$!
    until [[ -e ready ]]; do sleep .02; done
    : >go; wait $work $recorder; kill -INT $perf; wait $perf; true)");
  succeed("bash -m script");
  const Json report = kreel_json({"stat", trace});
  EXPECT_GT(count_of(report, "page-faults"), 3000);
  for (const std::string event : {"page-faults", "context-switches"})
    EXPECT_THAT(read_file(folder / "perf.csv"),
                HasSubstr("\n" + std::to_string(count_of(report, event)) + ",," + event));
}

TEST_F(Counting, ATracepointIsCountedExactlyInThreadsAndChildrenAndOnItsCpu) {
  const Json report =
      record(std::string("--count ") + kCountedCalls + " -- known_calls cpu 0 calls 100 thread 20 child 3");
  EXPECT_EQ(count_of(report, "calls"), 123);
  EXPECT_EQ(report["cpus"][0]["calls"], 123);
  EXPECT_EQ(kreel_json({"info", trace})["events"], 0);
}

TEST_F(Counting, IntervalsAddUpAndAreTheSameLiveAsFromTheFile) {
  const std::string live =
      succeed(std::string("kreel-record --count software,") + kCountedCalls +
              " --count-interval 20ms --flush 20ms -o - -- known_calls calls 500 spin 100 calls 77 | "
              "tee trace.kreel | kreel stat -i 20ms --json -");
  EXPECT_EQ(live, kreel({"stat", "-i", "20ms", "--json", trace}).out);
  int64_t calls = 0;
  for (const Json& report : kreel_json_lines({"stat", "-i", "20ms", trace}))
    calls += report["rows"].empty() ? 0 : count_of(report, "calls");
  EXPECT_EQ(calls, 577);
}

TEST_F(Counting, CountsSurviveACutAndRedactionHidesTheirFiltersAndAliases) {
  const Json whole = record(
      "--count 'page-faults,sched:sched_switch/prev_comm==\"secret-task\"/alias=secret-name/' -- "
      "known_faults 100 0");
  succeed("kreel cut -o cut.kreel --cpu 0 trace.kreel; kreel redact -o redacted.kreel trace.kreel");
  for (const std::string copy : {"cut.kreel", "redacted.kreel"})
    EXPECT_EQ(count_of(kreel_json({"stat", folder / copy}), "page-faults"), count_of(whole, "page-faults"));
  EXPECT_THAT(decompressed_bytes(folder / "trace.kreel"), HasSubstr("secret-task"));
  EXPECT_THAT(decompressed_bytes(folder / "redacted.kreel"), testing::Not(HasSubstr("secret-")));
}

TEST_F(Counting, WhatCannotBeCountedIsRefusedWithTheFix) {
  for (const auto& [arguments, message] : {std::pair("--count page-fualts", "did you mean 'page-faults'"),
                                           {"--count kprobe:schedule", "record it with -e"},
                                           {"--count cs//stack/", "has no samples"},
                                           {"--count cs --exclude-kernel", "only in the kernel"},
                                           {"--count-interval 1us", "from 10ms"},
                                           {"--preset split-lock --period 0", "1 or more"}}) {
    const Outcome outcome = shell(std::string("kreel-record ") + arguments + " -o " + trace + " -- true");
    EXPECT_NE(outcome.status, 0);
    EXPECT_THAT(outcome.err, HasSubstr(message));
  }
  EXPECT_NE(access(trace.c_str(), F_OK), 0);
}

TEST_F(Counting, WithoutHardwareCountersRecordingSaysSo) {
  const auto attempt = [&](const std::string& arguments) {
    return shell("kreel-record " + arguments + " -o " + trace + " -- true");
  };
  if (attempt("-e cycles").status == 0) GTEST_SKIP() << "this machine has hardware counters";
  EXPECT_THAT(attempt("--preset stat").err, HasSubstr("not counting cycles, instructions"));
  for (const auto& [arguments, message] : {std::pair("--count cycles", "no such hardware counter"),
                                           {"--preset split-lock", "cannot record split locks"}}) {
    const Outcome outcome = attempt(arguments);
    EXPECT_EQ(outcome.status, 1);
    EXPECT_THAT(outcome.err, HasSubstr(message));
  }
}

// Page faults stand in for the vendor's event: all that follows its code is the same.
TEST_F(Counting, SplitLockCountsEveryEventAndPlacesEveryNthTheSameLiveAsFromTheFile) {
  const std::string live = succeed(
      "kreel-record --lock-event page-faults --period 100 -g -o - -- known_faults 5000 0 | tee trace.kreel | "
      "kreel split-lock --json -");
  const Json report = kreel_json({"split-lock", trace});
  EXPECT_EQ(Json::parse(live), report);
  EXPECT_EQ(report["estimated"], false);
  EXPECT_THAT(report["count"].get<int>(), testing::AllOf(testing::Gt(5000), testing::Lt(5300)));
  EXPECT_EQ(report["rows"][0]["name"], "touch_pages");
  EXPECT_EQ(report["rows"][0]["mode"], "user");
  EXPECT_EQ(report["rows"][0]["count"], report["rows"][0]["samples"].get<int>() * 100);
  EXPECT_GT(report["rows"][0]["percent"], 90);
}

}  // namespace
}  // namespace kreel::test
