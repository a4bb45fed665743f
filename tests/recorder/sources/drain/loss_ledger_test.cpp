#include "recorder/sources/drain/loss_ledger.h"

#include <gtest/gtest.h>

namespace kreel {

using namespace recorder;

namespace {

Time at(int ns) { return time_from_ns(ns); }

std::optional<Gap> count(LossLedger& ledger, const std::vector<uint64_t>& totals, int time) {
  ledger.asked();
  return ledger.counted(totals, at(time), at(time + 1));
}

TEST(LossLedger, ALostRecordGivesTheWindowAndCountersGiveTheTypes) {
  LossLedger ledger;
  ledger.lost_record(at(10), at(20), 7);
  EXPECT_TRUE(ledger.wants_counts());
  EXPECT_EQ(ledger.earliest(), at(10));
  EXPECT_EQ(count(ledger, {3, 0, 4}, 50),
            (Gap{.begin = at(10), .end = at(20), .lost = 7, .types = {{TypeId{0}, 3}, {TypeId{2}, 4}}}));
  EXPECT_EQ(ledger.earliest(), kEndOfTime);
}

TEST(LossLedger, ASilentLossIsCountedAtOnceAndNotAgainByItsLateRecord) {
  LossLedger ledger;
  ledger.was_full(at(10));
  EXPECT_EQ(count(ledger, {5}, 50),
            (Gap{.begin = at(10), .end = at(51), .lost = 5, .types = {{TypeId{0}, 5}}}));
  ledger.lost_record(at(10), at(900), 5);
  EXPECT_FALSE(ledger.wants_counts());
  EXPECT_EQ(count(ledger, {5}, 1000), std::nullopt);
}

TEST(LossLedger, ALossThatGoesOnIsWrittenInAdjoiningPieces) {
  LossLedger ledger;
  ledger.was_full(at(10));
  count(ledger, {5}, 50);
  ledger.lost_record(at(10), at(70), 8);
  EXPECT_EQ(count(ledger, {8}, 100),
            (Gap{.begin = at(50), .end = at(70), .lost = 3, .types = {{TypeId{0}, 3}}}));
}

TEST(LossLedger, ARingThatWasNearlyFullLostNothing) {
  LossLedger ledger;
  ledger.was_full(at(10));
  EXPECT_EQ(count(ledger, {0}, 50), std::nullopt);
  EXPECT_EQ(ledger.give_up(at(60)), std::nullopt);
}

TEST(LossLedger, WithoutCountersAFullRingIsAGapOfUnknownSize) {
  LossLedger ledger;
  ledger.was_full(at(10));
  EXPECT_EQ(ledger.give_up(at(30)), (Gap{.begin = at(10), .end = at(30)}));
  ledger.lost_record(at(10), at(40), 6);
  EXPECT_EQ(ledger.give_up(at(60)), (Gap{.begin = at(30), .end = at(40), .lost = 6}));
}

TEST(LossLedger, AnAnswerThatComesAfterGivingUpAddsOnlyTheRest) {
  LossLedger ledger;
  ledger.lost_record(at(10), at(20), 6);
  ledger.asked();
  EXPECT_EQ(ledger.give_up(at(30))->lost, 6U);
  const std::vector<uint64_t> totals{4, 4};
  EXPECT_EQ(ledger.counted(totals, at(25), at(90)), (Gap{.begin = at(20), .end = at(90), .lost = 2}));
}

}  // namespace
}  // namespace kreel
