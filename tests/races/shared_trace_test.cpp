// One open trace on several threads, as the viewer uses it. Qt itself is not built for ThreadSanitizer.
#include <gtest/gtest.h>

#include <future>
#include <thread>

#include "analyzer/analyses/common/analysis.h"
#include "analyzer/timeline/inspection.h"
#include "analyzer/timeline/outline.h"
#include "analyzer/timeline/survey.h"
#include "support/paths.h"

namespace kreel::test {

using namespace analyzer;

namespace {

TEST(Sanitizer, EndsAProgramThatHasARace) {
  const auto race = [] {
    int shared = 0;
    std::jthread first([&] { ++shared; }), second([&] { ++shared; });
  };
  EXPECT_EXIT((race(), std::exit(0)), testing::ExitedWithCode(66), "data race");
}

TEST(SharedTrace, ThreadsThatReadAtOnceSeeWhatOneSees) {
  const TraceReader trace = TraceReader::open(source_path("testdata/6.12/diagnose-faults/chain.kreel"));
  const timeline::Survey survey(trace);
  const TimeRange whole = timeline::whole_range(trace);
  const Time middle = whole.begin + (whole.end - whole.begin) / 2;
  const auto look = [&] {
    std::vector<size_t> seen{
        timeline::Outline(trace).samples,
        timeline::read_tile(trace, {.range = {middle, whole.end}}, survey.tile.get()).memory(),
        timeline::read_events(trace, {}, middle, 50, 50).rows.size(),
        timeline::Inspector(trace, survey.tile.get()).span_at({.cpu = Cpu{0}}, middle).span.has_value()};
    for (const AnalysisEntry& entry : all_analyses()) {
      if (entry.name != "diagnose" && entry.name != "profile") continue;
      Replay replay(trace, {});
      run_analysis(*entry.make(), replay, {},
                   [&](const Report& report) { seen.push_back(report.tables.size()); });
    }
    return seen;
  };
  std::vector<std::future<std::vector<size_t>>> others(3);
  for (auto& other : others) other = std::async(std::launch::async, look);
  const std::vector<size_t> expected = look();
  for (auto& other : others) EXPECT_EQ(other.get(), expected);
}

}  // namespace
}  // namespace kreel::test
