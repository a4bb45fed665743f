// Each incident is made with real means. Its first finding must name the cause, and its look-alike must have
// none.
#include <gmock/gmock.h>

#include <fstream>
#include <sstream>

#include "guest/scenario.h"
#include "support/json.h"
#include "support/paths.h"

namespace kreel::test {
namespace {

using testing::HasSubstr;

struct Incident {
  std::string area, name, kind;
  std::vector<std::string> words;
  KernelVersion since;
};

constexpr const char* kTooOld = "this kernel is too old to show the cause";

std::ostream& operator<<(std::ostream& out, const Incident& incident) { return out << incident.name; }

std::vector<Incident> read_incidents() {
  std::vector<Incident> incidents;
  std::ifstream list(source_path("tests/guest/incidents.txt"));
  for (std::string line; std::getline(list, line);) {
    if (line.starts_with('#')) continue;
    Incident& incident = incidents.emplace_back();
    std::istringstream words(line);
    words >> incident.area >> incident.name >> incident.kind;
    for (std::string word; words >> word;) {
      if (word.starts_with("since=")) {
        incident.since = KernelVersion::parse(word.substr(word.find('=') + 1));
      } else {
        incident.words.push_back(word);
      }
    }
  }
  return incidents;
}

Json serious_findings(const std::string& trace) {
  Json found = Json::array();
  const Json report = kreel_json({"diagnose", trace});
  for (const Json& finding : report.at("findings")) {
    if (finding.at("severity") != "notice") found.push_back(finding);
  }
  return found;
}

void expect_cause(const Incident& incident, const std::string& trace) {
  const Json found = serious_findings(trace);
  ASSERT_FALSE(found.empty());
  EXPECT_EQ(found[0].at("kind"), incident.kind) << found[0].at("summary");
  for (const std::string& word : incident.words)
    EXPECT_THAT(found[0].at("summary").dump() + found[0].at("evidence").dump(), HasSubstr(word));
  EXPECT_TRUE(found[0].at("advice").is_string());
}

class Incidents : public testing::TestWithParam<Incident> {};

TEST_P(Incidents, IsNamedAtTheFloor) {
  KREEL_SCENARIO(run, "incidents-" + GetParam().area);
  if (run.has_kernel_before(GetParam().since)) GTEST_SKIP() << kTooOld;
  expect_cause(GetParam(), run.file(GetParam().name + "-flood.kreel"));
}

TEST_P(Incidents, IsStillFoundInARedactedCopy) {
  KREEL_SCENARIO(run, "incidents-" + GetParam().area);
  if (run.has_kernel_before(GetParam().since)) GTEST_SKIP() << kTooOld;
  const TempDir folder;
  const std::string trace = run.file(GetParam().name + "-flood.kreel"), copy = folder / "public.kreel";
  ASSERT_EQ(kreel({"redact", "-o", copy, trace}).status, 0);
  const Json found = serious_findings(copy), original = serious_findings(trace).at(0);
  ASSERT_FALSE(found.empty());
  EXPECT_EQ(found[0].at("kind"), original.at("kind"));
  EXPECT_EQ(found[0].at("tid"), original.at("tid"));
  // Whole words only, because the random letters of a pseudonym can end in "db".
  const auto names_a_secret = testing::ContainsRegex(R"(\b(victim \(|(app|db)\.service))");
  EXPECT_THAT(found[0].dump(), testing::Not(names_a_secret));
}

TEST_P(Incidents, IsNamedOnAQuietMachineAndItsLookAlikeIsNot) {
  KREEL_FRESH_SCENARIO(run, "incidents-" + GetParam().area);
  EXPECT_THAT(serious_findings(run.file(GetParam().name + "-healthy.kreel")), testing::IsEmpty());
  if (run.has_kernel_before(GetParam().since)) GTEST_SKIP() << kTooOld;
  expect_cause(GetParam(), run.file(GetParam().name + "-quiet.kreel"));
}

INSTANTIATE_TEST_SUITE_P(Guest, Incidents, testing::ValuesIn(read_incidents()),
                         [](const auto& one) { return one.param.name; });

TEST(Diagnose, ADiskWithAStuckRequestIsNotCalledSlowForItsQuickOnes) {
  KREEL_SCENARIO(run, "incidents-storage");
  EXPECT_THAT(serious_findings(run.file("stuck-flood.kreel")).dump(), testing::Not(HasSubstr("is slow")));
}

// Six workers share one mutex. In this trace, the first victim's samples all show the same holder.
TEST(Diagnose, NamesAConvoyThatShowsOnlyDeepInTheChain) {
  const Json found = serious_findings(source_path("testdata/found/convoy-deep-in-the-chain.kreel"));
  EXPECT_THAT(found.at(0).at("evidence").dump(), HasSubstr("is in a convoy on a user-space mutex"));
}

// The commits take about 200 ms, but both tasks also sleep briefly so often that their mean wait is 30 ms.
TEST(Diagnose, NamesSlowCommitsAmongQuickSampledWaits) {
  const Json found = serious_findings(source_path("testdata/found/commits-among-quick-waits.kreel"));
  EXPECT_EQ(found.at(0).at("kind"), "journal");
  EXPECT_THAT(found.dump(), testing::Not(HasSubstr("saturated")));
}

// The backup waited a little longer for commits, but the victim also waited for its data, and hardly ran.
TEST(Diagnose, RanksATaskThatSyncsByAllOfItsWait) {
  const Json found = serious_findings(source_path("testdata/found/sync-waits-twice.kreel"));
  EXPECT_THAT(found.at(0).at("summary").get<std::string>(), testing::StartsWith("victim ("));
}

// The victim writes 4 KiB for each commit, and the backup fills the journal.
TEST(Diagnose, TheVictimOfAJournalIsNotSaidToLoadItsDisk) {
  KREEL_SCENARIO(run, "incidents-storage");
  EXPECT_THAT(serious_findings(run.file("journal-flood.kreel")).dump(),
              testing::Not(HasSubstr("loaded by victim")));
}

TEST(Diagnose, ListsEachProcessThatGrewBeforeAKillOnce) {
  KREEL_SCENARIO(run, "incidents-memory");
  const std::string evidence = serious_findings(run.file("oom-flood.kreel")).at(0).at("evidence").dump();
  EXPECT_THAT(evidence, HasSubstr("grower ("));
  EXPECT_EQ(evidence.find("grower ("), evidence.rfind("grower (")) << evidence;
}

// The victim wants a whole CPU, and its quota is a fifth of one.
TEST(Why, AQuotaOfAFifthTakesFourFifthsOfTheTime) {
  KREEL_SCENARIO(run, "incidents-cpu");
  const Json report = kreel_json({"why", "--comm", "victim", run.file("quota-flood.kreel")});
  const Json& top = report.at("causes").at(0);
  EXPECT_EQ(top.at("kind"), "throttled");
  EXPECT_THAT(top.at("by").get<std::string>(), HasSubstr("web.service (cpu.max is 0.2 CPUs)"));
  double sum = 0, running = 0;
  for (const Json& cause : report.at("causes")) {
    sum += cause.at("time_ns").get<double>();
    running += cause.at("kind") == "on-cpu" ? cause.at("time_ns").get<double>() : 0;
  }
  EXPECT_NEAR(sum, report.at("total_ns"), 100);
  EXPECT_NEAR(running / sum, 0.2, 0.07);
  EXPECT_NEAR(top.at("time_ns").get<double>() / sum, 0.8, 0.1);
}

// The cgroup is new, so the kernel's count is all the throttling until then.
void expect_quota_from_first_sample(const std::string& whole) {
  const std::string query =
      "select time_ns, value from counters where name = 'cgroup:/web.service.cpu.throttled_ns' and value > "
      "3e8 limit 1";
  const Json first = kreel_json({"sql", whole, query}).at("rows").at(0);
  const std::string end = std::to_string(first.at("time_ns").get<int64_t>() + 1000) + "ns";
  const TempDir folder;
  ASSERT_EQ(kreel({"cut", "--to", end, "-o", folder / "cut", whole}).status, 0);
  const Json top = kreel_json({"why", "--comm", "victim", folder / "cut"}).at("causes").at(0);
  EXPECT_EQ(top.at("kind"), "throttled");
  // The kernel adds each period's 80 ms only when that period ends.
  const double counted = first.at("value");
  EXPECT_NEAR(top.at("time_ns").get<double>(), counted, counted / 4 + 80e6);
}

TEST(Why, OneSampleOfANewCgroupNamesItsQuota) {
  KREEL_SCENARIO(run, "incidents-cpu");
  expect_quota_from_first_sample(run.file("quota-quiet.kreel"));
}

// The first sample is 1.06 s into the trace. By then, this cgroup had used 1.08 s worth of its quota.
TEST(Why, ANewCgroupMayHaveUsedTheQuotaOfPartialPeriods) {
  expect_quota_from_first_sample(source_path("testdata/found/quota-with-partial-periods.kreel"));
}

TEST(Diagnose, AStreamAnnouncesALastingIncidentOnce) {
  KREEL_SCENARIO(run, "incidents-cpu");
  const Outcome outcome =
      shell("kreel diagnose - < <(cat " + run.file("quota-flood.kreel") + ") 2>&1 | grep 'warning at'");
  EXPECT_THAT(outcome.out, testing::MatchesRegex("[^\n]*victim[^\n]*CPU quota[^\n]*\n"));
}

TEST(Diagnose, FailOnGivesStatusFourOnlyForAFindingThatSevere) {
  KREEL_SCENARIO(run, "incidents-cpu");
  const std::string trace = run.file("quota-flood.kreel");
  EXPECT_EQ(kreel({"diagnose", "--fail-on", "Warning", trace}).status, 4);
  EXPECT_EQ(kreel({"diagnose", "--fail-on", "critical", trace}).status, 0);
  EXPECT_EQ(kreel({"diagnose", "--fail-on", "warning", "--comm", "bystander", trace}).status, 0);
  EXPECT_EQ(kreel({"diagnose", "--fail-on", "bad", trace}).status, 2);
}

}  // namespace
}  // namespace kreel::test
