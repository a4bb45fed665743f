#include "analyzer/analyses/diagnose/causes.h"

#include <gmock/gmock.h>

#include "analyzer/render/markdown.h"

namespace kreel::test {

using namespace analyzer;

namespace {

using namespace std::chrono_literals;
using testing::ElementsAre;

Fault found(FindingKind kind, Duration start, Duration end, Cpu cpu = Cpu::none, int32_t tid = -1,
            const std::string& function = "") {
  Finding finding{.kind = kind,
                  .weight = std::chrono::duration<double>(end - start).count(),
                  .start = Time{start},
                  .end = Time{end},
                  .cpu = cpu,
                  .tid = Tid{tid}};
  if (!function.empty()) finding.stack = {{.name = function, .has_symbol = true, .in_kernel = true}};
  return {std::move(finding)};
}

// "cause<effect<effect" for each fault.
std::vector<std::string> ranked(std::vector<Fault> findings) {
  std::vector<std::string> lines;
  for (const Fault& fault : rank_by_cause(std::move(findings))) {
    lines.emplace_back(to_string(fault.cause.kind));
    for (const Finding& effect : fault.effects) lines.back().append("<").append(to_string(effect.kind));
  }
  return lines;
}

TEST(Causes, ASpinExplainsWaitsForItsCpuAndBlocksThatEndWithIt) {
  EXPECT_THAT(
      ranked({found(FindingKind::cpu_wait, 900ms, 7100ms, Cpu{1}), found(FindingKind::hung_task, 2s, 7010ms),
              found(FindingKind::soft_lockup, 1s, 7s, Cpu{1})}),
      ElementsAre("soft-lockup<hung-task<cpu-wait"));
}

TEST(Causes, ASpinExplainsAWaitForAnUnknownCpuOnlyIfItCoversThatWait) {
  const Fault spin = found(FindingKind::soft_lockup, 1s, 7s, Cpu{1});
  EXPECT_THAT(ranked({found(FindingKind::cpu_wait, 2s, 4s, Cpu::none), spin}),
              ElementsAre("soft-lockup<cpu-wait"));
  EXPECT_THAT(ranked({found(FindingKind::cpu_wait, 6s, 10s, Cpu::none), spin}),
              ElementsAre("soft-lockup", "cpu-wait"));
}

TEST(Causes, WhatMerelyHappensMeanwhileStandsAlone) {
  EXPECT_THAT(
      ranked({found(FindingKind::cpu_wait, 2s, 3s, Cpu{0}), found(FindingKind::blocked_task, 2s, 4s),
              found(FindingKind::hung_task, 0s, 60s), found(FindingKind::soft_lockup, 1s, 7s, Cpu{1})}),
      ElementsAre("hung-task", "soft-lockup", "blocked-task", "cpu-wait"));
}

TEST(Causes, GrowthComesAfterAStallThatIsAsSevere) {
  Fault stall = found(FindingKind::thrashing, 1s, 4s), growth = found(FindingKind::growing_cache, 0s, 700s);
  stall.cause.severity = growth.cause.severity = Severity::warning;
  EXPECT_THAT(ranked({growth, stall}), ElementsAre("thrashing", "growing-cache"));
  stall.cause.severity = Severity::notice;
  EXPECT_THAT(ranked({growth, stall}), ElementsAre("growing-cache", "thrashing"));
}

TEST(Causes, ACpuThatWaitsForALockedOneIsItsVictimEvenIfItWaitsLonger) {
  const auto faults =
      rank_by_cause({found(FindingKind::soft_lockup, 1s, 12s, Cpu{0}, 5, "smp_call_function_many_cond"),
                     found(FindingKind::hard_lockup, 1s, 11s, Cpu{1}, 6, "spin")});
  ASSERT_EQ(faults.size(), 1U);
  EXPECT_EQ(faults[0].cause.cpu, Cpu{1});
}

TEST(Causes, TheTaskAtTheRootOfAChainComesBeforeThoseBehindIt) {
  Fault waiter = found(FindingKind::hung_task, 0s, 5s, Cpu::none, 1, "take_lock");
  waiter.wakers = {{.waker = {.tid = Tid{2}}}, {}};
  Fault holder = found(FindingKind::blocked_task, 1s, 4990ms, Cpu::none, 2, "ask_firmware");
  holder.wakers = {{}};
  EXPECT_THAT(ranked({waiter, holder}), ElementsAre("blocked-task<hung-task"));
}

TEST(Causes, ASlowDiskExplainsOnlyWaitsForADisk) {
  EXPECT_THAT(ranked({found(FindingKind::blocked_task, 1s, 2s, Cpu::none, 1, "io_schedule"),
                      found(FindingKind::blocked_task, 1s, 2s, Cpu::none, 2, "other_wait"),
                      found(FindingKind::slow_disk, 0s, 5s)}),
              ElementsAre("slow-disk<blocked-task", "blocked-task"));
}

TEST(Causes, RepeatsInOneFunctionAreToldOnceAndWeighTogether) {
  const auto faults = rank_by_cause({found(FindingKind::irq_off, 0s, 300ms, Cpu{0}, 1, "often"),
                                     found(FindingKind::irq_off, 1s, 1400ms, Cpu{1}, 1, "often"),
                                     found(FindingKind::irq_off, 2s, 2500ms, Cpu{0}, 1, "once")});
  ASSERT_EQ(faults.size(), 2U);
  EXPECT_EQ(faults[0].cause.start, Time{1s});
  EXPECT_EQ(faults[0].repeats.size(), 1U);
}

TEST(Markdown, TextCannotBecomeMarkup) {
  EXPECT_EQ(markdown_text("<b>&\" in do_thing"), "&lt;b&gt;&amp;\" in do_thing");
  EXPECT_EQ(markdown_text("![a](b) *c* __d `e`"), R"(!\[a\](b) \*c\* \_\_d \`e\`)");
  EXPECT_EQ(markdown_text("@all www.a.b #1`"), "` @all ` ` www.a.b ` `` #1` ``");
  EXPECT_EQ(markdown_text("- a\n\x1b"), R"(\- a\\n\\x1b)");
  EXPECT_EQ(markdown_block({"```", "a\n```"}), "````\n```\na\\n```\n````\n");
}

}  // namespace
}  // namespace kreel::test
