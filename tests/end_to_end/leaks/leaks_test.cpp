// Recording and finding leaks on the running kernel.
#include <gmock/gmock.h>
#include <unistd.h>

#include <map>

#include "support/json.h"

namespace kreel::test {
namespace {

using testing::ContainsRegex;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;
using testing::Pair;

struct RecordedLeaks : testing::Test {
  void SetUp() override {
    if (geteuid() != 0) GTEST_SKIP() << "recording tracepoints needs root";
  }
  Outcome record(Arguments arguments) const {
    arguments.insert(arguments.begin(), {"-o", trace});
    return kreel_record(arguments);
  }

  TempDir folder;
  std::string trace = folder / "trace.kreel";
};

// How many objects there are of each size, of those that the workload itself allocated.
std::map<int64_t, int64_t> objects_by_size(const Json& rows) {
  std::map<int64_t, int64_t> counts;
  for (const Json& row : rows) {
    const int64_t objects = row.at("objects"), bytes = row.at("bytes");
    if (row.at("stack").at(0).get<std::string>().starts_with("leak_")) counts[bytes / objects] += objects;
  }
  return counts;
}

TEST_F(RecordedLeaks, APlantedMallocLeakIsExact) {
  const Outcome recording = record({"--preset", "malloc", "--", workload_path("leak_malloc")});
  ASSERT_EQ(recording.status, 0) << recording.err;
  const Json report = kreel_json({"kmemleak", trace});
  EXPECT_THAT(objects_by_size(report.at("leaks")),
              ElementsAre(Pair(200, 137), Pair(7 * 30, 11), Pair(512, 20), Pair(5000, 13)));
  EXPECT_THAT(report.dump(), Not(HasSubstr("decoy")));
  ASSERT_EQ(report.at("uncertain").size(), 1) << report.at("uncertain");
  EXPECT_EQ(report.at("uncertain").at(0).at("objects"), 9);
  EXPECT_EQ(report.at("uncertain").at(0).at("reason"), "process-ended");
  EXPECT_THAT(kreel({"kmemleak", "--folded", trace}).out, ContainsRegex(";leak_[^ ;]+ 27400\n"));
}

class AnyAllocator : public RecordedLeaks, public testing::WithParamInterface<std::string> {};

TEST_P(AnyAllocator, EachWayToLeakIsExactAndNamedByItsCaller) {
  Arguments command{
      "--preset", "malloc", "--", "env", "LD_PRELOAD=" + GetParam(), workload_path("leak_many_ways")};
  // mimalloc aborts by itself where the others throw bad_alloc.
  if (!GetParam().starts_with("libmimalloc")) command.emplace_back("throw");
  const Outcome recording = record(command);
  ASSERT_EQ(recording.status, 0) << recording.err;
  ASSERT_THAT(recording.err, Not(HasSubstr("cannot be preloaded")));
  const Json report = kreel_json({"leaks", "--top", "0", trace});
  std::map<std::string, int64_t> suspects;
  for (const Json& row : report.at("leaks")) {
    if (row.at("suspect")) suspects[row.at("function")] += row.at("bytes").get<int64_t>();
  }
  constexpr int64_t kRounds = 120, kPage = 4096;
  const std::map<std::string, int64_t> planted{
      {"leak_by_new", kRounds * 1000},        {"leak_by_large_new", kRounds * 300'000},
      {"leak_by_aligned_new", kRounds * 768}, {"leak_by_nothrow_new", kRounds * 200},
      {"leak_by_strdup", kRounds * 32},       {"leak_by_posix_memalign", kRounds * 640},
      {"leak_by_mmap", kRounds * 2 * kPage},  {"leak_by_mremap", (1 + 3 * kRounds) * kPage},
      {"leak_by_sbrk", kRounds * kPage},      {"grow_by_realloc", kRounds * 20'000},
      {"grow_a_vector", (4 << 20) + 24}};
  EXPECT_EQ(suspects, planted);
  EXPECT_THAT(report.dump(), Not(HasSubstr("decoy")));
  EXPECT_THAT(kreel_json({"diagnose", trace}).at("findings").at(0).at("summary"),
              testing::StartsWith("leak_by_large_new "));

  // What is left of a program's first moments may all be its start-up.
  ASSERT_EQ(kreel({"cut", "--to", "1500ms", "-o", folder / "cut.kreel", trace}).status, 0);
  EXPECT_THAT(kreel_json({"diagnose", folder / "cut.kreel"}).at("findings").dump(),
              Not(HasSubstr("\"leak\"")));
}

INSTANTIATE_TEST_SUITE_P(Programs, AnyAllocator,
                         testing::Values("", "libjemalloc.so.2", "libtcmalloc_minimal.so.4",
                                         "libmimalloc.so.2"),
                         [](const auto& one) {
                           return one.param.empty() ? "glibc"
                                                    : one.param.substr(3, one.param.find_first_of("._") - 3);
                         });

TEST_F(RecordedLeaks, ResidentGrowthIsSetBesideWhatTheCallsExplain) {
  constexpr double kMebibyte = 1 << 20;
  ASSERT_EQ(record({"--preset", "malloc", "-d", "2500ms", "--", workload_path("trouble"), "grow", "40", "20"})
                .status,
            0);
  const Json explained = kreel_json({"leaks", trace});
  EXPECT_NEAR(explained.at("resident_growth_bytes").get<double>() / kMebibyte, 40, 10);
  EXPECT_LT(explained.at("unexplained_bytes").get<double>() / kMebibyte, 8);
}

TEST_F(RecordedLeaks, ASampleOfTheKernelsAllocationsEstimatesThePipesThatAProgramHolds) {
  if (kreel_record({"--doctor"}).out.find("yes  long waits") == std::string::npos)
    GTEST_SKIP() << "kreel's BPF programs cannot run here";
  const std::string program = "timeout 2 " + workload_path("trouble") + " open 6000 1 & sleep 1.5";
  const Outcome recording =
      record({"--preset", "kmemleak", "--sample", "1/4", "-a", "--", "sh", "-c", program});
  ASSERT_EQ(recording.status, 0) << recording.err;
  const Json report = kreel_json({"leaks", "--top", "0", "--comm", "trouble", "--min-age", "0", trace});
  double files = 0;
  for (const Json& row : report.at("leaks")) {
    if (row.at("cache") == "filp") files += row.at("objects").get<double>();
  }
  EXPECT_THAT(kreel({"info", trace}).out, HasSubstr("kreel:alloc"));
  EXPECT_NEAR(files, 6000, 600);
}

TEST_F(RecordedLeaks, AUprobeNeedsItsFileOnlyWhenItIsRecorded) {
  const Outcome refused = record({"-e", "uprobe:calloc", "--", "true"});
  EXPECT_EQ(refused.status, 2);
  EXPECT_THAT(refused.err, HasSubstr("needs the file"));
  EXPECT_THAT(record({"-e", "kprobe:vfs_*", "--", "true"}).err, HasSubstr("one function"));
  ASSERT_EQ(record({"--preset", "malloc", "--", workload_path("leak_malloc")}).status, 0);
  const Json report = kreel_json({"kmemleak", "--alloc", "uretprobe:c*", trace});
  EXPECT_THAT(objects_by_size(report.at("leaks")), ElementsAre(Pair(7 * 30, 11)));
}

TEST_F(RecordedLeaks, FreesOfOneCommandAloneProveNothing) {
  ASSERT_EQ(record({"-e", "kmem:kmalloc,kmem:kfree", "--", "sleep", "0.3"}).status, 0);
  const Json report = kreel_json({"kmemleak", "--min-age", "0", trace});
  EXPECT_EQ(report.at("leaks"), Json::array());
  EXPECT_THAT(report.at("warnings").dump(), HasSubstr("some tasks only"));
}

TEST_F(RecordedLeaks, EveryNarrowingOfThePresetKeepsTheFreesThatItNeeds) {
  for (Arguments arguments :
       {Arguments{"--sample", "1/4", "--size", "64-1K", "--pages"},
        Arguments{"--cache", "dentry", "--sample", "1/2"},
        Arguments{"--alloc", "kmem:kmalloc/bytes_req > 100/", "--free", "kmem:kfree"}}) {
    arguments.insert(arguments.end(), {"--", "true"});
    const Outcome recording = record(arguments);
    ASSERT_EQ(recording.status, 0) << recording.err;
    EXPECT_THAT(kreel_json({"kmemleak", trace}).at("warnings").dump(), Not(HasSubstr("not proved")))
        << arguments[0];
  }
}

TEST_F(RecordedLeaks, ABadOptionOfThePresetIsAUsageErrorThatNamesTheFix) {
  const std::vector<std::pair<Arguments, std::string>> cases{
      {{"--sample", "1/10"}, "power of two"},
      {{"--size", "4K-1K"}, "smaller size first"},
      {{"--cache", "dentri"}, "did you mean 'dentry'"},
      {{"--alloc", "sched:sched_waking//ptr=pid/"}, "--alloc needs --free"},
      {{"--alloc", "sched:sched_waking", "--free", "kmem:kfree"}, "no field 'ptr'"}};
  for (auto [arguments, message] : cases) {
    arguments.insert(arguments.end(), {"--", "true"});
    const Outcome outcome = record(arguments);
    EXPECT_EQ(outcome.status, 2) << arguments[0];
    EXPECT_THAT(outcome.err, HasSubstr(message));
  }
}

// Only the first leak is printed, and the uncertain rows come after it.
void expect_pipes_on_top(const Outcome& demo) {
  EXPECT_EQ(demo.status, 0) << demo.err;
  EXPECT_THAT(demo.out.substr(0, demo.out.find("\nUncertain")),
              ContainsRegex("Not freed.*hold_pipes.*create_pipe_files"));
}

constexpr const char* kLockFinding = "1\\. warning: victim [^\n]*lock[^\n]*holder";

TEST_F(RecordedLeaks, TheDemoNamesTheHolderAndShowsItsWorkloadsStackOnTop) {
  const Outcome demo = run({source_path("tests/demo/run"), build_path("")});
  expect_pipes_on_top(demo);
  EXPECT_THAT(demo.out, testing::ContainsRegex(kLockFinding));
  EXPECT_THAT(demo.out, Not(HasSubstr("stored trace")));
}

TEST(Demo, WithoutPrivilegeItSaysSoAndReplaysAStoredTrace) {
  Arguments demo{source_path("tests/demo/run"), build_path("")};
  if (geteuid() == 0) demo.insert(demo.begin(), {"setpriv", "--bounding-set=-all", "--inh-caps=-all"});
  const Outcome outcome = run(demo);
  if (outcome.status == 0 && outcome.err.find(" 0 lost") != std::string::npos)
    GTEST_SKIP() << "anybody may record on this machine";
  expect_pipes_on_top(outcome);
  EXPECT_THAT(outcome.out, testing::ContainsRegex(kLockFinding));
  EXPECT_THAT(outcome.out, HasSubstr("takes root"));
}

}  // namespace
}  // namespace kreel::test
