// kreel kmemleak against what the guest's module leaked, and what it freed.
#include <gmock/gmock.h>

#include "guest/scenario.h"
#include "support/json.h"

namespace kreel::test {
namespace {

using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;

std::vector<Json> rows_under(const Json& rows, const std::string& function_prefix) {
  std::vector<Json> found;
  for (const Json& row : rows) {
    const auto matches = [&](const Json& name) {
      return name.get<std::string>().starts_with(function_prefix);
    };
    if (std::any_of(row.at("stack").begin(), row.at("stack").end(), matches)) found.push_back(row);
  }
  return found;
}

// The one leak under the function that planted `label`.
Json planted(const Json& report, const Scenario& run, const std::string& label) {
  const std::vector<Json> rows = rows_under(report.at("leaks"), run.text(label + ".function"));
  if (rows.size() != 1) throw std::runtime_error("expected one leak for " + label + " in " + report.dump(1));
  return rows[0];
}

void expect_exact(const Json& report, const Scenario& run, const std::string& label) {
  const Json row = planted(report, run, label);
  EXPECT_EQ(row.at("objects"), run.number(label + ".objects")) << label;
  EXPECT_EQ(row.at("bytes"), run.number(label + ".bytes")) << label;
  EXPECT_EQ(row.at("lower_bound"), false) << label;
}

void expect_no_decoy(const Json& report) {
  EXPECT_THAT(rows_under(report.at("leaks"), "plant_decoy"), IsEmpty());
  EXPECT_THAT(rows_under(report.at("leaks"), "plant_storm"), IsEmpty());
}

std::vector<Json> suspects(const Json& report) {
  std::vector<Json> found;
  for (const Json& row : report.at("leaks")) {
    if (row.at("suspect") == true) found.push_back(row);
  }
  return found;
}

TEST(Kmemleak, CountsPlantedObjectsExactlyAndAccusesNoDecoy) {
  KREEL_SCENARIO(run, "leak-exact");
  const Json report = kreel_json({"kmemleak", run.trace()});
  expect_exact(report, run, "leak_kmalloc");
  expect_exact(report, run, "leak_some");
  expect_no_decoy(report);
  EXPECT_EQ(planted(report, run, "leak_some").at("freed"),
            run.number("leak_some.allocations") - run.number("leak_some.objects"));
  EXPECT_EQ(planted(report, run, "leak_kmalloc").at("comm"), "leaker");
  EXPECT_EQ(suspects(report), std::vector{planted(report, run, "leak_kmalloc")});
}

TEST(Kmemleak, CountsPerCpuMemoryForEveryCpu) {
  KREEL_SCENARIO(run, "leak-exact");
  const Json row = planted(kreel_json({"kmemleak", run.trace()}), run, "leak_percpu");
  EXPECT_EQ(row.at("objects"), run.number("leak_percpu.objects"));
  // The kernel adds its accounting overhead.
  EXPECT_GE(row.at("bytes"), run.number("leak_percpu.bytes") * run.number("leak_percpu.copies"));
}

TEST(Kmemleak, SeesRcuAndBulkFreesAndDoubtsOnlyAnArrayTooLongToRead) {
  KREEL_SCENARIO(run, "leak-exact");
  const std::vector<Json> doubted =
      rows_under(kreel_json({"kmemleak", run.trace()}).at("uncertain"), "plant_decoy");
  ASSERT_EQ(doubted.size(), 1);
  EXPECT_EQ(doubted[0].at("reason"), "hidden-free");
  EXPECT_THAT(rows_under(doubted, run.text("long_bulk.function")), Not(IsEmpty()));
}

TEST(Kmemleak, PidChoosesAllocationsAndKeepsOtherTasksFrees) {
  KREEL_SCENARIO(run, "leak-exact");
  const Json report = kreel_json({"kmemleak", "--pid", run.text("leak_kmalloc.tid"), run.trace()});
  expect_exact(report, run, "leak_kmalloc");
  EXPECT_THAT(rows_under(report.at("leaks"), "plant_leak_percpu"), IsEmpty());
  const Json decoy = kreel_json({"kmemleak", "--pid", run.text("decoy_other_cpu.tid"), run.trace()});
  EXPECT_GE(decoy.at("frees"), run.number("decoy_other_cpu.objects"));
  expect_no_decoy(decoy);
}

TEST(Kmemleak, AShortRecordingOfACommandPutsItsLeakFirst) {
  KREEL_SCENARIO(run, "leak-command");
  const Json report = kreel_json({"kmemleak", run.trace()});
  expect_exact(report, run, "leak_kmalloc");
  expect_no_decoy(report);
  EXPECT_EQ(report.at("leaks").at(0), planted(report, run, "leak_kmalloc"));
}

TEST(Kmemleak, RecordingOneProcessLeavesOutTheLeaksOfOthers) {
  KREEL_SCENARIO(run, "leak-command");
  const Json report = kreel_json({"kmemleak", run.file("process.kreel")});
  expect_exact(report, run, "target");
  expect_no_decoy(report);
}

TEST(Kmemleak, ALossNearTheEndLeavesALowerBound) {
  KREEL_SCENARIO(run, "leak-loss");
  const int64_t lost = kreel_json({"info", run.trace()}).at("lost");
  ASSERT_GT(lost, 0);
  const Json report = kreel_json({"kmemleak", run.trace()});
  const Json row = planted(report, run, "leak_kmalloc");
  EXPECT_EQ(row.at("lower_bound"), true);
  EXPECT_LT(row.at("objects"), run.number("leak_kmalloc.objects"));
  EXPECT_GE(row.at("objects"), run.number("leak_kmalloc.objects") - lost);
  expect_no_decoy(report);
  // These are fewer than the lost frees.
  EXPECT_THAT(rows_under(report.at("leaks"), "plant_leak_some"), IsEmpty());
  EXPECT_EQ(rows_under(report.at("uncertain"), "plant_leak_some").at(0).at("reason"), "loss");
}

TEST(Kmemleak, EstimatesASampledLeakWithinAQuarter) {
  KREEL_SCENARIO(run, "leak-sample");
  const Json report = kreel_json({"kmemleak", run.trace()});
  const Json row = planted(report, run, "leak_kmalloc");
  const auto truth = static_cast<double>(run.number("leak_kmalloc.objects"));
  EXPECT_NEAR(row.at("objects").get<double>(), truth, truth / 4);
  EXPECT_EQ(row.at("estimated"), true);
  EXPECT_LT(row.at("seen_objects"), truth / 8);
  expect_no_decoy(report);
}

TEST(Kmemleak, GivesAVmallocLeakItsTrueSizeInOneFinding) {
  KREEL_SCENARIO(run, "growth-kernel");
  const Json report = kreel_json({"kmemleak", run.file("exact.kreel")});
  EXPECT_EQ(report.at("leaks").at(0).at("function"), "plant_leak_vmalloc");
  EXPECT_EQ(report.at("leaks").at(0).at("bytes"), run.number("leak_vmalloc.bytes"));
  EXPECT_EQ(kreel_json({"diagnose", run.file("exact.kreel")}).at("findings").size(), 1);
}

TEST(Kmemleak, PairsKprobesMadeByHand) {
  KREEL_SCENARIO(run, "leak-probes");
  if (run.has_kernel_before({5, 16})) {
    EXPECT_THAT(read_file(run.file("log")), HasSubstr("cannot walk the stack from a return probe"));
    GTEST_SKIP() << "this kernel cannot walk the stack from a return probe";
  }
  const Json named_when_recording = kreel_json({"kmemleak", run.trace()});
  const Json named_at_replay = kreel_json({"kmemleak", "--alloc", "kprobes:alloc_percpu//ptr=ptr/", "--free",
                                           "kprobes:free_percpu", run.file("plain.kreel")});
  for (const Json& report : {named_when_recording, named_at_replay}) {
    EXPECT_EQ(planted(report, run, "leak_percpu").at("objects"), run.number("leak_percpu.objects"));
    expect_no_decoy(report);
  }
}

TEST(Kmemleak, InfersBulkFreesFromReusedAddressesWithoutKprobes) {
  KREEL_SCENARIO(run, "leak-probes");
  const Json report = kreel_json({"kmemleak", run.file("no-probes.kreel")});
  expect_exact(report, run, "leak_kmalloc");
  expect_no_decoy(report);
  EXPECT_EQ(rows_under(report.at("uncertain"), "plant_decoy_kfree_bulk").at(0).at("reason"), "hidden-free");
  EXPECT_THAT(report.at("warnings").dump(), HasSubstr("kfree_rcu"));
}

TEST(Kmemleak, ASteadyLeakRanksAboveALargerCacheThatFilledOnce) {
  KREEL_SCENARIO(run, "leak-growth");
  const Json report = kreel_json({"kmemleak", run.trace()});
  const Json steady = planted(report, run, "leak_cache");
  EXPECT_EQ(steady.at("objects"), run.number("leak_cache.objects"));
  EXPECT_GT(planted(report, run, "fill_cache_once").at("bytes"), steady.at("bytes"));
  EXPECT_EQ(report.at("leaks").at(0), steady);
  EXPECT_EQ(suspects(report), std::vector{steady});
  const double rate =
      steady.at("bytes").get<double>() * 1e9 / static_cast<double>(run.number("leak_cache.duration_ns"));
  EXPECT_NEAR(steady.at("growth_per_second").get<double>(), rate, rate / 10);
}

TEST(Kmemleak, SizeAndCacheNarrowTheCapture) {
  KREEL_SCENARIO(run, "leak-growth");
  expect_exact(kreel_json({"kmemleak", run.file("size.kreel")}), run, "large");
  const Json report = kreel_json({"kmemleak", run.file("cache.kreel")});
  EXPECT_EQ(planted(report, run, "cached").at("objects"), run.number("cached.objects"));
  EXPECT_THAT(rows_under(report.at("leaks"), run.text("uncached.function")), IsEmpty());
}

TEST(Kmemleak, FollowsPagesOnRequest) {
  KREEL_SCENARIO(run, "leak-growth");
  const Json report = kreel_json({"kmemleak", run.file("pages.kreel")});
  expect_exact(report, run, "leak_pages");
  // A decoy may leave the slab allocator with a new page, but none of its own.
  for (const Json& row : rows_under(report.at("leaks"), "plant_decoy")) {
    EXPECT_THAT(row.at("stack").dump(), testing::AnyOf(HasSubstr("allocate_slab"), HasSubstr("new_slab")));
    EXPECT_THAT(row.at("function"), Not(HasSubstr("traceiter")));
  }
}

TEST(Kmemleak, SuspectsNothingOnAHealthyMachine) {
  KREEL_SCENARIO(run, "leak-healthy");
  EXPECT_THAT(suspects(kreel_json({"kmemleak", run.file("idle.kreel")})), IsEmpty());
  const Json loaded = kreel_json({"kmemleak", run.file("loaded.kreel")});
  EXPECT_GT(loaded.at("leaked_objects"), 1000);
  EXPECT_THAT(suspects(loaded), IsEmpty());
}

TEST(Kmemleak, TheDemosTopLeakIsItsPipes) {
  KREEL_SCENARIO(run, "leak-demo");
  const Json top = kreel_json({"kmemleak", "--min-age", "0", run.trace()}).at("leaks").at(0);
  EXPECT_THAT(top.at("stack").dump(), HasSubstr("create_pipe_files"));
  EXPECT_EQ(top.at("objects"), run.number("pipes"));
}

TEST(Kmemleak, FollowsACacheThatKmallocFills) {
  KREEL_FRESH_SCENARIO(run, "leak-buckets");
  auto rows = rows_under(kreel_json({"kmemleak", run.trace()}).at("leaks"), "load_msg");
  // A new slab's own bookkeeping also comes from kmalloc, and can have the size of a message.
  std::erase_if(
      rows, [](const Json& row) { return !rows_under(Json::array({row}), "alloc_slab_obj_exts").empty(); });
  ASSERT_EQ(rows.size(), 1U);
  EXPECT_EQ(rows[0].at("objects"), run.number("messages"));
}

}  // namespace
}  // namespace kreel::test
