// Leaks that only the default preset recorded, and memory that grows on a healthy machine.
#include <gmock/gmock.h>

#include <filesystem>
#include <map>

#include "guest/scenario.h"
#include "support/json.h"

namespace kreel::test {
namespace {

using testing::HasSubstr;

constexpr const char* kNoSamples = "before Linux 6.1, the default preset cannot follow allocations";

struct Growing {
  std::string area, name, kind, words;
};

std::ostream& operator<<(std::ostream& out, const Growing& growing) { return out << growing.name; }

class GrowingMemory : public testing::TestWithParam<Growing> {};

TEST_P(GrowingMemory, IsTheOnlyFindingAboveANoticeAlsoInARedactedCopy) {
  KREEL_SCENARIO(run, "growth-" + GetParam().area);
  const std::string name = GetParam().name + "-quiet.kreel";
  if (!run.fresh() &&
      !std::filesystem::exists(std::filesystem::path(run.file("truth")).replace_filename(name)))
    GTEST_SKIP() << "this check reads files that testdata/ does not keep";
  if (GetParam().kind == "leak" && run.has_kernel_before({6, 1})) GTEST_SKIP() << kNoSamples;
  const TempDir folder;
  const std::string copy = folder / "public.kreel";
  ASSERT_EQ(kreel({"redact", "-o", copy, run.file(name)}).status, 0);
  for (const std::string& trace : {run.file(name), copy}) {
    Json found = kreel_json({"diagnose", trace}).at("findings");
    while (!found.empty() && found.back().at("severity") == "notice") found.erase(found.size() - 1);
    ASSERT_EQ(found.size(), GetParam().kind.empty() ? 0 : 1) << found;
    if (found.empty()) continue;
    EXPECT_EQ(found[0].at("kind"), GetParam().kind);
    EXPECT_THAT(found[0].at("summary"), HasSubstr(trace != copy ? GetParam().words : "grew steadily"));
    EXPECT_THAT(found[0].at("evidence").dump(), HasSubstr(" in about "));
  }
}

INSTANTIATE_TEST_SUITE_P(Guest, GrowingMemory,
                         testing::Values(Growing{"kernel", "slab", "leak", "plant_leak_kmalloc leaks"},
                                         Growing{"kernel", "slow", "leak", "plant_leak_kmalloc leaks"},
                                         Growing{"kernel", "pages", "leak", "plant_leak_pages leaks"},
                                         Growing{"kernel", "vmalloc", "leak", "plant_leak_vmalloc leaks"},
                                         Growing{"kernel", "percpu", "leak", "plant_leak_percpu leaks"},
                                         Growing{"kernel", "file", "leak", "plant_leak_file leaks"},
                                         Growing{"kernel", "dentry", "leak", "plant_leak_dentry leaks"},
                                         Growing{"processes", "heap", "growing-memory", "heap of grower"},
                                         Growing{"processes", "descriptors", "growing-memory",
                                                 "descriptors of opener"},
                                         Growing{"processes", "caches"}, Growing{"processes", "warm"}),
                         [](const auto& one) { return one.param.name; });

TEST(Memory, WhatGrowsIsTheFirstFindingAlsoWithoutSamplesOfAllocations) {
  KREEL_FRESH_SCENARIO(run, "growth-kernel");
  for (const std::string name : {"slab", "slow", "pages", "vmalloc", "percpu"}) {
    const Json found = kreel_json({"diagnose", run.file(name + "-quiet.kreel")}).at("findings");
    EXPECT_THAT(found.at(0).at("summary"), HasSubstr("grew steadily")) << name;
  }
}

// The module takes 16 KiB every 16 ms, and the workload 1 MiB in a little over 500 ms.
TEST(Memory, GivesThePlantedRatesAndTheFunctions) {
  KREEL_SCENARIO(kernel, "growth-kernel");
  const Json report = kreel_json({"memory", kernel.file("pages-quiet.kreel")});
  EXPECT_EQ(report.at("growing").at(0).at("function"),
            kernel.has_kernel_before({6, 1}) ? Json() : Json("plant_leak_pages"));
  EXPECT_NEAR(report.at("growing").at(0).at("per_second"), 1'024'000, 100'000);
  double explained = 0;
  for (const Json& use : report.at("uses")) explained += use.at("last_bytes").get<double>();
  // The rest is in the CPUs' lists of free pages.
  EXPECT_NEAR(explained / report.at("total_bytes").get<double>(), 1, 0.05);

  KREEL_SCENARIO(processes, "growth-processes");
  const Json heap = kreel_json({"memory", processes.file("heap-quiet.kreel")}).at("growing").at(0);
  EXPECT_THAT(heap.at("function"), HasSubstr("::grow"));
  EXPECT_NEAR(heap.at("per_second"), 2 << 20, 400'000);
}

TEST(Memory, AProgramsLeaksAreNamedOnThisKernelToo) {
  KREEL_SCENARIO(run, "growth-processes");
  const Json report = kreel_json({"leaks", run.file("malloc.kreel")});
  std::map<std::string, int64_t> bytes;
  for (const Json& row : report.at("leaks")) bytes[row.at("function")] += row.at("bytes").get<int64_t>();
  EXPECT_EQ(bytes["leak_by_new"], 120 * 1000);
  EXPECT_EQ(bytes["leak_by_posix_memalign"], 120 * 640);
  EXPECT_EQ(bytes["leak_by_strdup"], 120 * 32);
}

}  // namespace
}  // namespace kreel::test
