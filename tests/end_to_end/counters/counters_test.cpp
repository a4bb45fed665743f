// Counters of the running kernel, against what a workload is known to have done.
#include <gmock/gmock.h>
#include <unistd.h>

#include <csignal>

#include "support/json.h"

namespace kreel::test {
namespace {

Json find_row(const Json& report, const std::string& name) {
  for (const char* table : {"rates", "levels", "slabs"}) {
    for (const Json& row : report[table]) {
      if (row["name"] == name) return row;
    }
  }
  throw std::runtime_error("there is no counter " + name);
}

class LiveCounters : public testing::Test {
 protected:
  void SetUp() override {
    if (geteuid() != 0) GTEST_SKIP() << "recording needs root";
  }

  // Records a bash script. `sampled` in it returns once every group has been sampled again.
  Json record(const std::string& script) {
    const std::string sampled =
        "count() { kreel counters -n slab.dentry,target.user_ns --samples --csv " + trace +
        " 2>/dev/null | cut -d, -f2 | sort | uniq -c | sort -n | awk 'NR==2 {print $1}'; }\n"
        "sampled() { local n=$(count); until (($(count) + 0 > n + 3)); do sleep .05; done; }\n";
    write_file(folder / "script", sampled + script);
    outcome = shell("kreel-record --preset counters --counter-interval 50ms --flush 50ms -o " + trace +
                    " -- bash " + (folder / "script"));
    EXPECT_EQ(outcome.status, 0) << outcome.err;
    return kreel_json({"counters", trace});
  }

  TempDir folder;
  std::string trace = folder / "t.kreel";
  Outcome outcome;
};

TEST_F(LiveCounters, TheTargetsCpuTimeIsWhatItsShellReports) {
  const Json report = record("(for ((i = 0; i < 100000; i++)); do :; done); times");
  double seconds = 0;
  std::istringstream words(outcome.out);
  for (std::string word; words >> word;) seconds += std::stod(word.substr(2));
  const double recorded = find_row(report, "target.user_ns")["increase"].get<double>() +
                          find_row(report, "target.system_ns")["increase"].get<double>();
  EXPECT_GT(seconds, 0.02);
  // The first sample comes just after the command has started.
  EXPECT_THAT(recorded / 1e9, testing::AllOf(testing::Gt(seconds / 2), testing::Lt(seconds + 0.05)));
}

TEST_F(LiveCounters, TheTargetsMemoryIncludesItsDescendants) {
  // dd fills its buffer, and then waits for a reader that does not read.
  const Json report = record("dd if=/dev/zero bs=64M count=1 | { head -c1 >/dev/null; sampled; }; true");
  const Json resident = find_row(report, "target.resident_bytes");
  EXPECT_GT(resident["max"], 64 << 20);
  EXPECT_LT(resident["max"], 160 << 20);
}

TEST_F(LiveCounters, FailedLookUpsShowInTheDentryCacheAndForksInTheirRate) {
  const Json report = record("sampled; cd " + folder.path() + "; for i in {1..100}; do (:); done\n" +
                             "for i in {1..30000}; do [[ -e absent$i ]]; done; sampled");
  EXPECT_GE(find_row(report, "cpu.forks_total")["increase"], 100);
  const Json dentries = find_row(report, "slab.dentry.bytes");
  EXPECT_GT(dentries["max"].get<int64_t>() - dentries["min"].get<int64_t>(), 30000 * 100);
  EXPECT_EQ(find_row(report, "memory.total_bytes")["last"], sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE));
}

TEST_F(LiveCounters, ReadingASysctlTakesAtMostAPageOfTheKernelsMemory) {
  const Outcome traced =
      shell("kreel-record -g -e kmem:kmalloc -o " + trace + " -- kreel-record --preset counters -o " +
            (folder / "inner.kreel") + " -- sleep 0.2");
  ASSERT_EQ(traced.status, 0) << traced.err;
  const Json sizes =
      kreel_json({"sql", trace,
                  "SELECT max(bytes_req) AS most FROM \"kmem:kmalloc\" JOIN stacks USING (stack_id) "
                  "WHERE function LIKE 'proc_sys_call_handler%'"});
  EXPECT_THAT(sizes.at("rows").at(0).at("most").get<int>(),
              testing::AllOf(testing::Gt(0), testing::Le(4096)));
}

TEST_F(LiveCounters, TheDefaultPresetHasThemAndTheyAreNotCountedAsEvents) {
  ASSERT_EQ(kreel_record({"-o", trace, "--", "sleep", "0.3"}).status, 0);
  EXPECT_GT(find_row(kreel_json({"counters", trace}), "memory.free_bytes")["last"], 0);
  EXPECT_FALSE(kreel_json({"info", trace})["event_counts"].contains("kreel:counter"));
}

}  // namespace
}  // namespace kreel::test
