#include <gmock/gmock.h>

#include "format/base/printable.h"
#include "format/model/counter_notes.h"
#include "support/json.h"
#include "support/trace_builder.h"

namespace kreel::test {
namespace {

using namespace std::chrono_literals;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;

// One sample a second of one slab cache, in KiB.
class CacheTrace {
 public:
  CacheTrace(const std::string& cache, const std::vector<int64_t>& sizes) {
    trace_.info.settings.set(counter_notes::kIntervalSetting, "1000000000");
    int64_t second = 0;
    for (const int64_t size : sizes) {
      trace_.at(second * 1s)
          .add("kreel:counter", {{"group", "slab"}, {"name", cache + ".bytes"}, {"value", size << 10}});
      trace_.add("kreel:counter", {{"group", "slab"}, {"name", "#"}, {"value", second++}});
    }
    trace_.finish(second * 1s);
  }
  const std::string& path() const { return trace_.path(); }
  Json findings() const { return kreel_json({"diagnose", path()}).at("findings"); }

 private:
  TraceBuilder trace_;
};

const std::vector<int64_t> kGrowing{1000, 1000, 2000, 3100, 4000, 5000, 6000};

TEST(Diagnose, NamesAGrowingCacheWithTheCommandThatRecordsItsLeak) {
  const Json finding = CacheTrace("kmalloc-64", kGrowing).findings().at(0);
  EXPECT_EQ(finding.at("kind"), "growing-cache");
  EXPECT_EQ(finding.at("severity"), "warning");
  EXPECT_EQ(finding.at("start_ns"), 1'000'000'000);
  EXPECT_EQ(finding.at("end_ns"), 6'000'000'000);
  EXPECT_EQ(finding.at("record_command"), "kreel-record --preset kmemleak --cache kmalloc-64 -a -d 60s");
}

TEST(Diagnose, ACacheThatFillsOnceSettlesSwingsOrFollowsUseIsNoFinding) {
  EXPECT_THAT(CacheTrace("own", {0, 10, 9000, 9010, 9020, 9030, 9040}).findings(), IsEmpty());
  EXPECT_THAT(CacheTrace("own", {0, 1000, 2000, 3000, 4000, 4000, 4000, 4000, 4000}).findings(), IsEmpty());
  EXPECT_THAT(CacheTrace("own", {0, 2000, 500, 2500, 1000, 3000, 2000, 4000}).findings(), IsEmpty());
  EXPECT_THAT(CacheTrace("dentry", kGrowing).findings(), IsEmpty());
}

TEST(Diagnose, AHealthyTraceGetsNothingFoundAndWhatWasAndWasNotChecked) {
  const CacheTrace trace("own", {5, 5, 5});
  const Outcome outcome = kreel({"diagnose", trace.path()});
  EXPECT_EQ(outcome.status, 0);
  EXPECT_THAT(outcome.out, HasSubstr("nothing found"));
  EXPECT_THAT(outcome.out, HasSubstr("Checked\n   - counters"));
  EXPECT_THAT(outcome.out, HasSubstr("3 samples of the slab caches cannot show steady growth"));
  EXPECT_THAT(outcome.out, testing::ContainsRegex("latency block +kreel-record --preset block -a"));
}

TEST(Diagnose, ATraceThatFeedsNoAnalysisIsNotCalledHealthy) {
  TraceBuilder trace;
  trace.declare("test:event", "");
  const Outcome outcome = kreel({"diagnose", trace.finish(1s)});
  EXPECT_THAT(outcome.out, HasSubstr("nothing could be checked"));
  EXPECT_THAT(kreel_json({"diagnose", trace.path()}).at("checked"), IsEmpty());
}

TEST(Diagnose, ReportsLossesDamageAndAMissingEnd) {
  TraceBuilder trace;
  trace.declare("test:event", "");
  trace.gap(1s, 2s, 1234);
  size_t middle = 0;
  for (const Duration time : {3s, 4s, 5s, 6s}) {
    trace.at(time).add("test:event").writer().advance(TraceBuilder::kStart + time + 1ms);
    trace.writer().flush();
    if (time == 4s) middle = read_file(trace.path()).size() - 4;
  }
  std::string bytes = read_file(trace.path());
  bytes[middle] = static_cast<char>(~bytes[middle]);
  write_file(trace.path(), bytes);

  std::vector<std::string> kinds;
  const Json findings = kreel_json({"diagnose", trace.path()}).at("findings");
  for (const Json& finding : findings) kinds.push_back(finding.at("kind"));
  EXPECT_THAT(kinds, testing::ElementsAre("damage", "lost-events", "unfinished"));
  EXPECT_THAT(findings.at(1).at("summary").get<std::string>(), HasSubstr("1,234 events"));
}

TEST(Diagnose, AHostileNameStaysTextInEveryOutput) {
  for (const std::string name : {"<b>&\"", "a;b c", "=1+1", "\x1b[31m", "a\n# b", "", "\xe2\x82"}) {
    TraceBuilder trace;
    trace.info.presets = {"lockup"};
    trace.info.host = name;
    for (const Duration time : {0s, 5s})
      trace.at(time).task(9, name).stack({"stuck"}).add("kreel:task_state", {{"state", 'D'}});
    trace.finish(5s);
    EXPECT_EQ(kreel_json({"diagnose", trace.path()}).at("findings").at(0).at("kind"), "hung-task");
    const std::string text = kreel({"diagnose", trace.path()}).out;
    const std::string markdown = kreel({"diagnose", "--markdown", trace.path()}).out;
    EXPECT_THAT(text, HasSubstr(printable(name) + " (9) was blocked in stuck"));
    EXPECT_THAT(markdown, HasSubstr("(9) was blocked in stuck"));
    EXPECT_EQ(printable_lines(markdown), markdown);
    EXPECT_THAT(markdown, Not(testing::AnyOf(HasSubstr("<b>"), HasSubstr("\n# b"))));
    EXPECT_THAT(kreel({"diagnose", "--csv", trace.path()}).out,
                Not(testing::AnyOf(HasSubstr(",=1"), HasSubstr("\x1b"))));
  }
}

TEST(Diagnose, ASuggestedCommandQuotesWhatComesFromTheTrace) {
  const std::string command = CacheTrace("a'; $(b)", kGrowing).findings().at(0).at("record_command");
  EXPECT_THAT(shell("printf '%s\\n' " + command).out, HasSubstr("\n--cache\na'; $(b)\n"));
}

}  // namespace
}  // namespace kreel::test
