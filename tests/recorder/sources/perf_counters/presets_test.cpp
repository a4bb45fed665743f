// Machines that run the tests rarely have hardware counters, so these check what the kernel would be asked.
#include <gmock/gmock.h>

#include "format/base/error.h"
#include "format/recording/presets/preset_choice.h"
#include "recorder/sources/events/counters.h"
#include "recorder/sources/perf_counters/count_plan.h"
#include "support/process.h"

namespace kreel {

using namespace recorder;

namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;

struct MadeMachine final : Machine {
  Processor cpu{"GenuineIntel", 6, 0x55};
  bool has_events = true;

  Processor processor() override { return cpu; }
  bool has_event(std::string_view) override { return has_events; }
  bool has_field(std::string_view, std::string_view) override { return false; }
  bool has_kprobes() override { return false; }
  bool has_uprobes() override { return false; }
  KernelVersion kernel_version() override { return {}; }
  std::string architecture() override { return "x86_64"; }
  std::optional<uint64_t> symbol_address(std::string_view) override { return {}; }
  bool has_target() override { return false; }
  std::optional<uint64_t> frequency() override { return {}; }
};

class HardwarePresets : public testing::Test {
 protected:
  PresetPlan plan(const test::Arguments& arguments, bool stacks = false) {
    PresetChoice choice;
    Options options;
    choice.declare(options);
    options.parse({"test"}, arguments);
    return choice.plan(machine, stacks);
  }
  std::string refusal(const test::Arguments& arguments) try {
    plan(arguments);
    return "";
  } catch (const Error& error) {
    return error.what();
  }

  perf_event_attr sampled(const PresetPlan& plan) {
    Probes probes(tracefs);
    return plan_events({{parse_selector(plan.events.at(0).selector).at(0)}}, {}, tracefs, probes).at(0).attr;
  }
  perf_event_attr counted(const std::string& selector) {
    return describe_counts(parse_selector(selector).at(0), {}, tracefs).at(0).attr;
  }

  MadeMachine machine;
  Tracefs tracefs;
};

TEST_F(HardwarePresets, EachProcessorGetsItsVendorsSplitLockEvent) {
  for (const auto& [processor, code] : {std::pair(Processor{"GenuineIntel", 6, 0x55}, 0x10f4U),
                                        {{"GenuineIntel", 6, 0x6a}, 0x10f4},
                                        {{"GenuineIntel", 6, 0x8f}, 0x102c},
                                        {{"AuthenticAMD", 0x19, 0x01}, 0x125}}) {
    machine.cpu = processor;
    const PresetPlan locks = plan({"--preset", "split-lock"});
    for (const perf_event_attr& attr : {sampled(locks), counted(locks.counted.at(0))}) {
      EXPECT_EQ(attr.type, PERF_TYPE_RAW);
      EXPECT_EQ(uint64_t{attr.config}, code);
      EXPECT_FALSE(attr.exclude_host || attr.exclude_guest);
    }
    EXPECT_TRUE(sampled(locks).freq);
  }
}

TEST_F(HardwarePresets, PeriodAndGuestReachTheKernelAndAGuestsSampleKeepsItsAddress) {
  const PresetPlan locks = plan({"--preset", "split-lock", "--period", "1000", "--guest"}, true);
  const perf_event_attr samples = sampled(locks), counts = counted(locks.counted.at(0));
  EXPECT_FALSE(samples.freq);
  EXPECT_EQ(samples.sample_period, 1000U);
  EXPECT_TRUE(samples.exclude_host && counts.exclude_host);
  EXPECT_NE(samples.sample_type & PERF_SAMPLE_IP, 0U);
  EXPECT_EQ(counts.sample_period, 0U);
  EXPECT_EQ(counts.read_format, uint64_t{PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING});
}

TEST_F(HardwarePresets, WhatTheMachineLacksIsSaidAndNoCodeIsGuessed) {
  machine.cpu = {"GenuineIntel", 6, 0xaf};
  EXPECT_THAT(refusal({"--preset", "split-lock"}), HasSubstr("--lock-event"));
  EXPECT_EQ(sampled(plan({"--lock-event", "r40063"})).config, 0x40063U);
  machine.cpu = {};
  EXPECT_THAT(refusal({"--preset", "split-lock"}), HasSubstr("only x86"));
  machine.cpu = {"AuthenticAMD", 0x17, 0x31};
  machine.has_events = false;
  EXPECT_THAT(refusal({"--preset", "split-lock"}), HasSubstr("no hardware counters"));
  EXPECT_THAT(refusal({"--preset", "kvm"}), HasSubstr("no KVM events"));
}

TEST_F(HardwarePresets, GuestNarrowsOnlyHardwareEventsAndChoosesNoSecondPreset) {
  const PresetPlan counts = plan({"--guest", "--count", "cycles,page-faults"});
  EXPECT_THAT(counts.includes, ElementsAre("stat"));
  EXPECT_THAT(counts.counted, ElementsAre("cycles:G", "page-faults"));
}

TEST_F(HardwarePresets, AmdsLastLevelIsCountedByItsOwnPmu) {
  EXPECT_THAT(plan({"--count", "l3"}).counted, Contains(HasSubstr("cache-misses")));
  machine.cpu = {"AuthenticAMD", 0x17, 0x31};
  const test::TempDir folder;
  ASSERT_EQ(test::shell("cd " + folder.path() + " && mkdir amd_l3 cpu_core && echo 11 > amd_l3/type && " +
                        "echo 0,8 > amd_l3/cpumask && echo 0-1 > cpu_core/cpus")
                .status,
            0);
  const std::string name = parse_selector(plan({"--count", "l3"}).counted.at(0)).at(0).name;
  const Counter counter = find_counter(name, folder.path()).value();
  EXPECT_EQ(counter.attr.type, 11U);
  EXPECT_EQ(counter.attr.config, 0xff04U);
  EXPECT_THAT(counter.cpus, ElementsAre(Cpu{0}, Cpu{8}));
  EXPECT_THAT(find_counter("r102c", folder.path())->cpus, ElementsAre(Cpu{0}, Cpu{1}));
}

}  // namespace
}  // namespace kreel
