#include <gmock/gmock.h>

#include "guest/scenario.h"
#include "support/json.h"

namespace kreel::test {
namespace {

using testing::HasSubstr;
using testing::IsEmpty;

// A busy host does stop the guest's CPUs, and diagnose is right to mention a long stop, in doubt.
Json findings(const std::string& trace) {
  Json all = kreel_json({"diagnose", trace}).at("findings");
  std::erase_if(all.get_ref<Json::array_t&>(), [](const Json& finding) {
    const std::string summary = finding.at("summary");
    return summary.find("probably had interrupts off") != std::string::npos &&
           summary.find("plant_irq_off") == std::string::npos;
  });
  return all;
}

// The first finding, which must be of this kind, name the culprit, and be the only one to name it.
Json expect_first(const std::string& trace, const std::string& kind, const std::string& culprit) {
  const Json all = findings(trace);
  EXPECT_EQ(all.at(0).at("kind"), kind) << all;
  EXPECT_THAT(all.at(0).at("summary").get<std::string>(), HasSubstr(culprit)) << all;
  for (size_t i = 1; i < all.size(); ++i)
    EXPECT_THAT(all[i].at("summary").get<std::string>(), testing::Not(HasSubstr(culprit)));
  const Outcome more = shell(all.at(0).at("command"));
  EXPECT_EQ(more.status, 0) << more.err;
  EXPECT_THAT(more.out, HasSubstr(culprit));
  return all.at(0);
}

void expect_healthy(const std::string& trace) { EXPECT_THAT(findings(trace), IsEmpty()) << trace; }

TEST(Diagnose, PutsASoftLockupFirst) {
  KREEL_SCENARIO(run, "lockup-soft");
  EXPECT_EQ(expect_first(run.trace(), "soft-lockup", "plant_preempt_off").at("severity"), "critical");
}

TEST(Diagnose, TellsTheWaitsThatASpinCausedUnderIt) {
  KREEL_SCENARIO(run, "lockup-near-miss");
  EXPECT_THAT(expect_first(run.trace(), "soft-lockup", "plant_preempt_off").at("effects").dump(),
              HasSubstr("cpu-wait"));
  for (const Json& finding : findings(run.trace())) EXPECT_NE(finding.at("kind"), "cpu-wait");
}

TEST(Diagnose, PutsInterruptsOffFirst) {
  KREEL_SCENARIO(run, "lockup-irq-off");
  expect_first(run.file("hard.kreel"), "hard-lockup", "plant_irq_off");
  for (const std::string& trace : {run.trace(), run.file("fine.kreel")}) {
    if (kreel_json({"lockup", trace}).at("longest_pause_ns") < 180'000'000) {
      expect_first(trace, "irq-off", "plant_irq_off");
    } else {
      EXPECT_THAT(kreel({"diagnose", trace}).out, HasSubstr("would not stand out"));
    }
  }
}

TEST(Diagnose, PutsAHungTaskFirst) {
  KREEL_SCENARIO(run, "lockup-hung");
  EXPECT_EQ(expect_first(run.trace(), "hung-task", "plant_hang").at("tid"), run.number("hang.tid"));
}

TEST(Diagnose, PutsASleepInDFirst) {
  KREEL_SCENARIO(run, "lockup-sleeps");
  const Json finding = expect_first(run.trace(), "blocked-task", "plant_sleep_d");
  EXPECT_THAT(finding.at("wakers").at(0).at("summary").get<std::string>(), HasSubstr("its timer ran out"));
}

TEST(Diagnose, FollowsWakersToTheRoot) {
  KREEL_SCENARIO(run, "diagnose-faults");
  const Json first = findings(run.file("chain.kreel")).at(0);
  EXPECT_EQ(first.at("tid"), run.number("wait_for_mutex.tid"));
  const Json& wakers = first.at("wakers");
  ASSERT_EQ(wakers.size(), 2U) << first;
  EXPECT_EQ(wakers[0].at("waker_tid"), run.number("wait_for_mutex.holder_tid"));
  EXPECT_EQ(wakers[1].at("comm"), "holder");
  EXPECT_THAT(wakers[1].at("summary").get<std::string>(), HasSubstr("plant_hold_mutex"));
  EXPECT_EQ(wakers[1].at("waker_kind"), "interrupt");
}

TEST(Diagnose, PutsASlowDiskBeforeThoseWhoWaitForIt) {
  KREEL_SCENARIO(run, "diagnose-faults");
  const Json all = findings(run.file("disk.kreel"));
  EXPECT_EQ(all.at(0).at("kind"), "slow-disk") << all;
  // The waiter is an effect where its waits are recorded, and the subject where they are only sampled.
  EXPECT_THAT(all.at(0).at("summary").dump() + all.at(0).at("effects").dump(), HasSubstr("dd ("));
}

TEST(Diagnose, NamesTheCacheThatGrowsAndNotTheOneThatFilledOnce) {
  KREEL_SCENARIO(run, "diagnose-faults");
  const std::string cache = run.text("leak_cache.cache");
  const Json finding = expect_first(run.file("cache.kreel"), "growing-cache", cache);
  EXPECT_THAT(finding.at("record_command").get<std::string>(),
              HasSubstr("--preset kmemleak --cache " + cache));
  EXPECT_THAT(findings(run.file("cache.kreel")).dump(), testing::Not(HasSubstr("plant_warm")));
}

TEST(Diagnose, PutsALeakBeforeTheCacheThatItFills) {
  KREEL_SCENARIO(run, "diagnose-faults");
  EXPECT_THAT(expect_first(run.file("leak.kreel"), "leak", "plant_leak_cache").at("effects").dump(),
              HasSubstr("growing-cache"));
}

TEST(Diagnose, PutsALeakFirstAmongDecoys) {
  KREEL_SCENARIO(run, "leak-exact");
  expect_first(run.trace(), "leak", "plant_leak_kmalloc");
}

TEST(Diagnose, FindsNothingOnAHealthyMachine) {
  KREEL_SCENARIO(run, "diagnose-healthy");
  expect_healthy(run.file("idle.kreel"));
  expect_healthy(run.file("loaded.kreel"));
}

TEST(Diagnose, FindsNothingInBusyCpus) {
  KREEL_SCENARIO(run, "lockup-healthy");
  expect_healthy(run.trace());
}

TEST(Diagnose, FindsNothingInHealthyAllocations) {
  KREEL_SCENARIO(run, "leak-healthy");
  expect_healthy(run.file("idle.kreel"));
  expect_healthy(run.file("loaded.kreel"));
}

TEST(Diagnose, APipeGivesWhatTheFileGives) {
  KREEL_SCENARIO(run, "lockup-near-miss");
  const Outcome piped = shell("cat '" + run.trace() + "' | kreel diagnose --json -");
  Json from_pipe = Json::parse(piped.out).at("findings");
  Json from_file = kreel_json({"diagnose", run.trace()}).at("findings");
  ASSERT_FALSE(from_file.empty());
  for (Json* all : {&from_pipe, &from_file}) {
    for (Json& finding : *all) finding.erase("command");
  }
  EXPECT_EQ(from_pipe, from_file);
}

}  // namespace
}  // namespace kreel::test
