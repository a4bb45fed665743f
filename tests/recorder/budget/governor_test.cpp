#include "recorder/budget/governor.h"

#include <gtest/gtest.h>

#include <cmath>
#include <functional>
#include <random>

#include "format/base/ids.h"
#include "recorder/budget/symptoms.h"
#include "recorder/budget/wait_threshold.h"

namespace kreel::recorder {
namespace {

using namespace std::chrono_literals;

constexpr double kFullSwitch = 6e-6, kTimedSwitch = 0.3e-6, kNamedEvent = 1e-6, kProgramStart = 16e-6,
                 kAllocationCall = 75e-9;
constexpr Duration kTick = 10ms;

// A machine whose costs follow from what the governor has turned on.
class SimulatedMachine {
 public:
  explicit SimulatedMachine(Governor::Options options)
      : options_(with_costs(options)), governor(options_, time) {}

  void run(Duration length) {
    for (const Time end = time + length; time < end;) {
      time += kTick;
      const Detail detail = governor.detail();
      const double seconds = to_seconds(kTick), switched = switches * seconds;
      Spent spent{.recorder = (floor + sampler / governor.stride()) * seconds};
      const auto add = [&](EventUse use, double cost) {
        spent.kernel += spent.by_use[raw(use)] = cost;
        spent.on_one_cpu[raw(use)] = cost / busy_cpus;
      };
      add(EventUse::detail, detail.has_switches() ? switched * kFullSwitch : 0);
      add(EventUse::long_waits,
          options_.has_long_waits && detail.level != Level::floor ? switched * kTimedSwitch : 0);
      add(EventUse::named, detail.has_named ? named * seconds * kNamedEvent : 0);
      add(EventUse::side_band, detail.has_side_band ? starts * seconds * kProgramStart : 0);
      add(EventUse::memory_burst, detail.follows_memory ? allocations * seconds * kAllocationCall : 0);
      spent.recorder += spent.by_use[raw(EventUse::side_band)];
      spent.recorder +=
          (readers + (detail.level == Level::floor ? 0.14 * budget() : 0)) * governor.pace() * seconds;
      const double bytes = (2000 * seconds) + (detail.has_switches() ? 10 * switched : 0);
      costs.push_back(spent.total());
      written += bytes;
      governor.update({time, spent, static_cast<uint64_t>(bytes), switches});
      level_changes += governor.detail().level != detail.level ? 1 : 0;
      ticks_with_named += detail.has_named ? 1 : 0;
    }
  }

  double budget() const { return options_.percent / 100 * static_cast<double>(options_.cpus); }
  // The cost of the worst ten seconds, as a fraction of their budget.
  double worst_window() const {
    constexpr size_t kTicks = 10s / kTick;
    double sum = 0, worst = 0;
    for (size_t i = 0; i < costs.size(); ++i) {
      sum += costs[i] - (i >= kTicks ? costs[i - kTicks] : 0);
      worst = std::max(worst, sum);
    }
    return worst / (10 * budget());
  }

  double floor = 0.006, sampler = 0, readers = 0, switches = 200, named = 0, starts = 0, allocations = 0,
         busy_cpus = 2;
  Time time{1000s};
  std::vector<double> costs;
  double written = 0;
  int level_changes = 0, ticks_with_named = 0;

 private:
  static Governor::Options with_costs(Governor::Options options) {
    options.timed_switch = kTimedSwitch;
    options.full_switch = kFullSwitch;
    return options;
  }

  Governor::Options options_;

 public:
  Governor governor;
};

constexpr Governor::Options kDefault{
    .percent = 1, .cpus = 2, .has_levels = true, .has_long_waits = true, .thins_side_band = true};

TEST(Governor, MemoryIsFollowedForAsLongAsAskedOnAQuietMachineAndWithinTheBudgetOnABusyOne) {
  SimulatedMachine machine(kDefault);
  machine.allocations = 10'000;
  machine.run(20s);
  ASSERT_TRUE(machine.governor.follow_memory(machine.time, 1min));
  machine.run(59s);
  EXPECT_TRUE(machine.governor.detail().follows_memory);
  machine.run(2s);
  EXPECT_FALSE(machine.governor.detail().follows_memory);
  machine.allocations = 1e6;
  machine.switches = 20'000;
  int bursts = 0;
  for (int second = 0; second < 300; ++second, machine.run(1s))
    bursts += machine.governor.follow_memory(machine.time, 1min) ? 1 : 0;
  EXPECT_GT(bursts, 10);
  EXPECT_LE(machine.worst_window(), 1);
}

TEST(Governor, ARecordingStartsBelowTheLevelsThatAreHopelessOnABusyMachine) {
  const auto first_level = [](double switches) {
    Governor::Options options = kDefault;
    options.switches_at_start = switches;
    options.percent = 0.5;
    return SimulatedMachine(options).governor.detail().level;
  };
  EXPECT_EQ(first_level(5000), Level::full);
  EXPECT_EQ(first_level(100'000), Level::floor);
}

TEST(Governor, AStalledLoadGetsItsBurstOnAFullBudgetUntilItComesBack) {
  SimulatedMachine machine(kDefault);
  machine.floor = 0.018;
  machine.switches = 40'000;
  machine.run(30s);
  machine.costs.clear();
  machine.switches = 50;
  EXPECT_FALSE(machine.governor.start_burst(BurstKind::scheduler, machine.time));
  ASSERT_TRUE(machine.governor.start_burst(BurstKind::scheduler, machine.time, /*is_load_stalled=*/true));
  machine.run(2s);
  EXPECT_TRUE(machine.governor.is_burst_tight());
  machine.switches = 40'000;
  machine.run(100ms);
  EXPECT_FALSE(machine.governor.detail().burst);
  machine.run(20s);
  EXPECT_LE(machine.worst_window(), 1);
}

TEST(Governor, AFloorThatWouldNearlyFillTheBudgetLeavesRoomToFollowMemory) {
  SimulatedMachine machine(kDefault);
  machine.floor = 0.010;
  machine.sampler = 0.008;
  machine.switches = 100'000;
  machine.allocations = 500'000;
  machine.run(30s);
  machine.costs.clear();
  int seconds = 0;
  for (; seconds < 60 && !machine.governor.follow_memory(machine.time, 10s); ++seconds) machine.run(1s);
  EXPECT_LE(seconds, 10);
  machine.run(30s);
  EXPECT_LE(machine.worst_window(), 1);
}

// The costs are those of pgbench on a slow virtual machine, where the floor would take 1.3%.
TEST(Governor, AFloorThatWouldExceedTheBudgetSamplesThreadsLessOftenUntilTheLoadEnds) {
  SimulatedMachine machine(kDefault);
  machine.sampler = 0.002;
  machine.run(30s);
  EXPECT_EQ(machine.governor.stride(), 1);
  machine.switches = 100'000;
  machine.floor = 0.011;
  machine.sampler = 0.012;
  machine.run(3s);
  EXPECT_EQ(machine.governor.stride(), 3);
  machine.costs.clear();
  machine.run(10min);
  EXPECT_LE(machine.worst_window(), 1);
  machine.switches = 200;
  machine.floor = 0.006;
  machine.sampler = 0.002;
  machine.run(15s);
  EXPECT_EQ(machine.governor.stride(), 1);
}

TEST(Governor, AServerThatSwitchesOftenGetsAThriftierFloorUnlessItHasManyCpus) {
  const auto stride = [](size_t cpus, double switches_on_each) {
    Governor::Options options = kDefault;
    options.cpus = cpus;
    options.has_long_waits = false;
    SimulatedMachine machine(options);
    machine.floor = 0.008;
    machine.sampler = 0.005;
    machine.switches = switches_on_each * static_cast<double>(cpus);
    machine.run(1min);
    return machine.governor.stride();
  };
  EXPECT_EQ(stride(2, 1000), 1);
  EXPECT_EQ(stride(2, 12'000), 3);
  EXPECT_EQ(stride(8, 12'000), 1);
}

TEST(Governor, AStormOfNewProgramsStaysWithinTheBudgetAndAShortOneIsKeptWhole) {
  SimulatedMachine machine(kDefault);
  machine.run(20s);
  machine.starts = 1000;
  machine.run(500ms);
  EXPECT_TRUE(machine.governor.detail().has_side_band);
  machine.switches = 5000;
  machine.run(5min);
  EXPECT_LE(machine.worst_window(), 1);
  machine.starts = 20;
  machine.run(11s);
  for (int second = 0; second < 30; ++second) {
    ASSERT_TRUE(machine.governor.detail().has_side_band) << second;
    machine.run(1s);
  }
}

TEST(Governor, AQuietMachineKeepsEverySwitchThroughShortPeaks) {
  SimulatedMachine machine(kDefault);
  for (int minute = 0; minute < 10; ++minute) {
    machine.switches = 200;
    machine.run(1min);
    machine.switches = 50'000;
    machine.run(100ms);
  }
  EXPECT_EQ(machine.level_changes, 0);
}

TEST(Governor, EachLoadGetsTheLevelThatFitsWithinASecondAndTheFullOneReturns) {
  for (const auto& [switches, level] :
       {std::pair{20'000.0, Level::long_waits}, std::pair{400'000.0, Level::floor}}) {
    SimulatedMachine machine(kDefault);
    machine.run(20s);
    machine.switches = switches;
    machine.run(1s);
    EXPECT_EQ(machine.governor.detail().level, level) << switches;
    const int changes = machine.level_changes;
    machine.run(10min);
    EXPECT_EQ(machine.level_changes, changes) << switches;
    machine.switches = 200;
    machine.run(2s);
    EXPECT_EQ(machine.governor.detail().level, level) << switches;
    machine.run(20s);
    EXPECT_EQ(machine.governor.detail().level, Level::full) << switches;
  }
}

TEST(Governor, NoTenSecondsExceedTheBudgetWhateverTheLoadDoes) {
  for (const bool has_long_waits : {true, false}) {
    for (unsigned seed = 0; seed < 20; ++seed) {
      std::mt19937 random(seed);
      Governor::Options options = kDefault;
      options.has_long_waits = has_long_waits;
      SimulatedMachine machine(options);
      for (int phase = 0; phase < 60; ++phase) {
        machine.switches = std::pow(10, std::uniform_real_distribution(2.0, 5.5)(random));
        machine.busy_cpus = static_cast<double>(1 + random() % 2);
        if (random() % 4 == 0) machine.governor.start_burst(BurstKind::scheduler, machine.time);
        machine.run(std::chrono::milliseconds(50 + random() % 15'000));
      }
      EXPECT_LE(machine.worst_window(), 1) << "seed " << seed << ", long waits " << has_long_waits;
    }
  }
}

TEST(Governor, BackgroundReadersAreSlowedUntilTheFloorLeavesRoomForABurst) {
  SimulatedMachine machine(kDefault);
  machine.switches = 400'000;
  machine.readers = 0.016;
  machine.run(20s);
  machine.costs.clear();
  machine.run(1min);
  EXPECT_LE(machine.worst_window(), 0.7);
  EXPECT_TRUE(machine.governor.start_burst(BurstKind::disk, machine.time));
  machine.readers = 0;
  machine.switches = 1000;
  machine.run(30s);
  EXPECT_EQ(machine.governor.pace(), 1);
}

TEST(Governor, IdleCpusDoNotPayForOneBusyThread) {
  Governor::Options options = kDefault;
  options.cpus = 64;
  SimulatedMachine spread(options), single(options);
  spread.switches = single.switches = 40'000;
  spread.busy_cpus = 64;
  single.busy_cpus = 1;
  spread.run(1min);
  single.run(1min);
  EXPECT_EQ(spread.governor.detail().level, Level::full);
  EXPECT_EQ(single.governor.detail().level, Level::long_waits);
}

TEST(Governor, NamedEventsAreThinnedOnlyOnRequestAndThenKeepComingBack) {
  for (const bool thins : {false, true}) {
    SimulatedMachine machine({.percent = 1, .cpus = 2, .thins_named = thins});
    machine.floor = 0.001;
    machine.switches = 0;
    machine.named = 200'000;
    machine.run(100s);
    if (!thins) {
      EXPECT_EQ(machine.ticks_with_named, 100s / kTick);
      continue;
    }
    EXPECT_LE(machine.worst_window(), 1);
    // The budget pays for a tenth of the time, and at least half of that should be used.
    EXPECT_GT(machine.ticks_with_named, 5s / kTick);
  }
}

TEST(Governor, ABusyHourTakesNoMoreOfARingFileThanItsShare) {
  Governor::Options options = kDefault;
  options.bytes_per_second = 4000;
  options.spare_bytes = 16e6;
  SimulatedMachine machine(options);
  machine.switches = 1200;  // cheap enough for the CPUs, but 50 MB an hour
  machine.run(1h);
  EXPECT_LE(machine.written, 16.1e6 + 4000 * 3600);
  EXPECT_GE(machine.written, 16e6 + 2000 * 3600);
}

TEST(Governor, BurstsAreShortAndBecomeRareWhileASymptomLasts) {
  SimulatedMachine machine(kDefault);
  std::vector<Time> starts;
  for (int second = 0; second < 3600; ++second) {
    if (machine.governor.start_burst(BurstKind::disk, machine.time)) starts.push_back(machine.time);
    machine.run(1s);
    EXPECT_EQ(machine.governor.detail().burst.has_value(), machine.time - starts.back() < 2s);
  }
  EXPECT_EQ(starts.at(1) - starts.at(0), 30s);
  EXPECT_EQ(starts.at(2) - starts.at(1), 60s);
  EXPECT_EQ(starts.back() - starts.rbegin()[1], 10min);
}

TEST(WaitThreshold, RisesWithTheRateButNotForOneStallAndFallsAgain) {
  WaitThreshold threshold(20);
  Time time{1000s};
  uint64_t records = 0;
  // `rate_at` gives the records per second that pass a threshold.
  const auto run = [&](Duration length, const std::function<uint64_t(Duration)>& rate_at) {
    for (const Time end = time + length; time < end;)
      threshold.update(time += 1s, records += rate_at(threshold.value()));
  };
  run(1s, [](Duration) { return 0; });
  run(1s, [](Duration) { return 100; });
  EXPECT_EQ(threshold.value(), 10ms);
  run(9s, [](Duration value) { return value <= 50ms ? 1000 : 10; });
  EXPECT_EQ(threshold.value(), 80ms);
  run(1min, [](Duration) { return 1; });
  EXPECT_EQ(threshold.value(), 10ms);
}

TEST(Symptoms, ADiskIsSlowByItsTimePerRequestOrIfItCompletesNone) {
  const auto find = [](uint64_t requests, Duration waited, uint64_t in_flight) {
    CounterValues before, after;
    for (CounterValues* values : {&before, &after}) {
      values->add("vda.in_flight", in_flight);
      values->add("vda.reads_total", values == &after ? requests : 0);
      values->add("vda.wait_ns", values == &after ? static_cast<uint64_t>(waited.count()) : 0);
    }
    return find_slow_disk({"disk", before, after, 1s}).value_or("");
  };
  EXPECT_EQ(find(5000, 30s, 32), "");
  EXPECT_EQ(find(0, 0s, 0), "");
  EXPECT_EQ(find(4, 1200ms, 1), "vda took 300 ms per request");
  EXPECT_EQ(find(0, 0s, 1), "vda completed no request in 1.00 s");
}

TEST(Symptoms, PacketsAreLostIfSeveralAreDroppedOrOneInAHundredIsSentAgain) {
  const auto find = [](uint64_t segments, uint64_t resent, uint64_t drops) {
    CounterValues before, after;
    for (const auto& [name, increase] :
         {std::pair("segments_total", segments), {"retransmits_total", resent}, {"drops_total", drops}}) {
      before.add(name, 7000);
      after.add(name, 7000 + increase);
    }
    return find_packet_loss({"sockets", before, after, 1s}).value_or("");
  };
  EXPECT_EQ(find(100'000, 900, 4), "");
  EXPECT_EQ(find(10, 4, 0), "");
  EXPECT_EQ(find(100'000, 1000, 0), "1000 TCP segments were sent again");
  EXPECT_EQ(find(100'000, 0, 310), "310 packets were dropped");
}

}  // namespace
}  // namespace kreel::recorder
