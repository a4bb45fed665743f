#include "recorder/budget/growth_watch.h"

#include <gmock/gmock.h>

namespace kreel::recorder {
namespace {

using namespace std::chrono_literals;

class Growth : public testing::Test {
 protected:
  // One sample a second, in KiB.
  void feed(std::string_view group, std::string_view name, const std::vector<uint64_t>& sizes) {
    for (size_t i = 1; i < sizes.size(); ++i, time += 1s) {
      CounterValues before, after;
      before.add(name, sizes[i - 1] << 10);
      after.add(name, sizes[i] << 10);
      watch.note({group, before, after, 1s});
    }
  }
  static std::vector<uint64_t> rising(uint64_t from, uint64_t step, size_t steps) {
    std::vector<uint64_t> sizes;
    for (size_t i = 0; i <= steps; ++i) sizes.push_back(from + i * step);
    return sizes;
  }
  GrowthWatch::Symptom symptom() const { return watch.symptom(time).value_or(GrowthWatch::Symptom{}); }

  GrowthWatch watch{Pid{77}};
  Time time{1000s};
};

TEST_F(Growth, AJumpASwingAndTheRecorderItselfAreNoSymptom) {
  feed("slab", "jumps.bytes", {100, 100, 90'000, 90'000, 90'000, 90'000});
  feed("slab", "swings.bytes", {100, 900, 1800, 500, 1500, 2500, 400, 1400, 2400});
  feed("processes", "77.anon_bytes", rising(20'000, 4000, 10));
  EXPECT_FALSE(watch.symptom(time));
}

TEST_F(Growth, OnlyTheAllocationsThatGrowAreChosenHoweverSlowlyTheyDo) {
  feed("slab", "kmalloc-cg-1k.bytes", rising(500, 1, 300));
  feed("slab", "filp.bytes", rising(500, 1000, 4));
  EXPECT_EQ(symptom().choice, (AllocationChoice{1024, 1024, true, {"filp"}, false, false, 1, 20ms}));
  EXPECT_EQ(symptom().cause, "the slab cache filp kept growing");
}

TEST_F(Growth, BurstsForOneCounterGetRarerAndLongerButAnotherIsFollowedAtOnce) {
  std::vector<Duration> lengths;
  for (uint64_t second = 0; second < 3600; ++second) {
    feed("kernel", "unexplained_bytes", rising(second << 10, 1 << 10, 1));
    if (!watch.symptom(time)) continue;
    lengths.push_back(symptom().length);
    watch.note_followed(time);
  }
  EXPECT_THAT(lengths, testing::ElementsAre(10s, 15s, 30s, 1min, 2min, 4min, 5min, 5min, 5min, 5min));
  feed("memory", "percpu_bytes", rising(1000, 1000, 4));
  EXPECT_TRUE(symptom().choice.percpu);
  EXPECT_FALSE(symptom().choice.pages);
}

}  // namespace
}  // namespace kreel::recorder
