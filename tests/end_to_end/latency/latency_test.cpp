// The latency analyses on this kernel, against workloads whose behaviour is known.
#include <gmock/gmock.h>
#include <unistd.h>

#include "support/json.h"

namespace kreel::test {
namespace {

class Latency : public testing::Test {
 protected:
  void SetUp() override {
    if (geteuid() != 0) GTEST_SKIP() << "recording tracepoints needs root";
  }

  void record(const std::string& arguments) {
    const Outcome outcome = shell("kreel-record -o " + trace + " " + arguments);
    ASSERT_EQ(outcome.status, 0) << outcome.err;
  }

  static Json row_named(const Json& report, const std::string& name) {
    for (const Json& row : report.at("rows")) {
      if (row.at("name") == name) return row;
    }
    throw std::runtime_error("no row is named " + name + " in " + report.dump());
  }

  TempDir folder;
  const std::string trace = folder / "trace.kreel";
  const std::string copy = " -- dd if=/dev/zero of=/dev/null bs=1 count=700 status=none";
};

TEST_F(Latency, CountsWritesAlikeFromRawAndNamedEvents) {
  for (const std::string events : {"--preset syscalls", "-e 'syscalls:sys_e*_write'"}) {
    record(events + copy);
    EXPECT_EQ(row_named(kreel_json({"latency", "syscalls", trace}), "write").at("count"), 700) << events;
  }
}

TEST_F(Latency, ACallThatSeccompRefusesHasARow) {
  record("--preset syscalls -- awkward_calls refused 20");
  const Json row = row_named(kreel_json({"latency", "syscalls", trace}), "getppid");
  EXPECT_EQ(row.at("count"), 20);
  EXPECT_EQ(row.at("error_counts"), Json({{"EPERM", 20}}));
  EXPECT_EQ(row_named(kreel_json({"latency", "syscalls", trace}), "getsid").at("count"), 20);
}

TEST_F(Latency, TheCallsOfA32BitProgramHaveTheirOwnNames) {
  // Number 162 is nanosleep there, and sync in a 64-bit program.
  write_file(folder / "narrow.s", R"(.globl _start
_start: mov $50, %esi
again:  mov $162, %eax; mov $pause, %ebx; xor %ecx, %ecx; int $0x80
        dec %esi; jnz again
        mov $1, %eax; xor %ebx, %ebx; int $0x80
pause:  .long 0, 20000000
)");
  const std::string program = folder / "narrow";
  if (shell("as --32 -o " + program + ".o " + program + ".s && ld -m elf_i386 -o " + program + " " + program +
            ".o && " + program)
          .status != 0)
    GTEST_SKIP() << "this machine cannot build or run a 32-bit x86 program";
  record("--preset syscalls -- sh -c '" + program + "; sync " + program + "'");
  const Json report = kreel_json({"latency", "syscalls", trace});
  EXPECT_EQ(row_named(report, "nanosleep").at("count"), 50);
  EXPECT_EQ(row_named(report, "execve").at("count"), 2);
  EXPECT_EQ(row_named(report, "fsync").at("count"), 1);

  Process running({program});
  record("--preset syscalls -p " + std::to_string(running.pid()));
  EXPECT_EQ(kreel_json({"latency", "syscalls", trace}).at("rows").at(0).at("name"), "nanosleep");
}

TEST_F(Latency, AChainOfOnesOwnAgreesWithTheBuiltInOne) {
  record("--preset syscalls" + copy);
  const Json built_in = kreel_json({"latency", "syscalls", trace});
  const Json own = kreel_json({"multi-trace", "-e", "raw_syscalls:sys_enter", "-e", "raw_syscalls:sys_exit",
                               "--key", "tid+id", trace});
  EXPECT_GT(own.at("count"), 1400);
  EXPECT_EQ(own.at("histogram"), built_in.at("histogram"));
}

TEST_F(Latency, ASleepIsAnOutlierWithTheSameDetailFromAPipe) {
  record("--preset syscalls,sched -- sleep 0.2");
  const std::string command =
      "kreel latency syscalls --than 190ms --detail --json --heatmap " + folder / "map.svg";
  const Json outliers = Json::parse(shell(command + " " + trace).out).at("outliers");
  const auto is_the_sleep = [](const Json& row) { return row.at("name") == "clock_nanosleep"; };
  const auto sleep = std::find_if(outliers.begin(), outliers.end(), is_the_sleep);
  ASSERT_NE(sleep, outliers.end()) << outliers;
  EXPECT_GE(sleep->at("duration_ns"), 200'000'000);
  EXPECT_FALSE(sleep->at("cpu_holders").empty());
  EXPECT_THAT(read_file(folder / "map.svg"), testing::StartsWith("<svg"));
  EXPECT_EQ(Json::parse(shell("cat " + trace + " | " + command + " -").out).at("outliers"), outliers);
}

TEST_F(Latency, TaskStateIsAboutTheRecordedCommand) {
  record("--preset sched -- sh -c 'sleep 0.2; true'");
  const Json report = kreel_json({"task-state", "-S", "--than", "150ms", trace});
  std::vector<std::string> sleepers;
  for (const Json& span : report.at("spans")) sleepers.push_back(span.at("comm"));
  EXPECT_THAT(sleepers, testing::IsSupersetOf({"sh", "sleep"}));
  EXPECT_LE(report.at("tasks").size(), 2);
}

TEST_F(Latency, AMissingEventIsAnsweredWithTheCommandThatRecordsIt) {
  record("--preset syscalls -- true");
  for (const auto& [kind, preset] : {std::pair{"runqueue", "sched"}, {"block", "block"}, {"irq", "irq"}}) {
    const Outcome outcome = kreel({"latency", kind, trace});
    EXPECT_EQ(outcome.status, 1);
    EXPECT_THAT(outcome.err, testing::HasSubstr(std::string("kreel-record --preset ") + preset));
  }
}

}  // namespace
}  // namespace kreel::test
