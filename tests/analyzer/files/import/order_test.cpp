#include <random>

#include "analyzer/files/import/time_order.h"
#include "imported.h"

namespace kreel::test {

using namespace analyzer;

namespace {

TEST(Order, IsStableAndExactWithAnyMemory) {
  for (const size_t memory : {size_t{1}, size_t{5000}, size_t{1} << 20, size_t{1} << 30}) {
    std::mt19937 random(1);
    std::vector<std::pair<int64_t, uint64_t>> given, got;
    perf_data::TimeOrder order(memory, [&](Time time, const perf_data::PerfRecord& record) {
      got.emplace_back(to_ns(time), load<uint64_t>(record.body.data()));
    });
    for (uint64_t serial = 0; serial < 5000; ++serial) {
      const auto floor = static_cast<int64_t>(serial / 10);
      order.advance(time_from_ns(floor));
      given.emplace_back(floor + static_cast<int64_t>(random() % 100), serial);
      const std::string body = words({serial}) + std::string(random() % 300, 'x');
      order.add(time_from_ns(given.back().first), {PERF_RECORD_SAMPLE, 0, as_byte_span(body)});
    }
    EXPECT_GT(got.size(), 1000U) << "it holds no more than it must";
    order.finish();
    std::ranges::sort(given);
    EXPECT_TRUE(got == given) << memory;
  }
}

// All of one CPU comes before all of the other, with no mark between rounds.
TEST(Order, NeedsNoRoundsEvenWhenTheFileIsLargerThanItsMemory) {
  constexpr uint64_t kEach = 6000;
  PerfBuilder perf;
  perf.event(clock_attr());
  for (uint64_t i = 1; i <= kEach; ++i) perf.sample({2 * i + 1});
  for (uint64_t i = 1; i <= kEach; ++i)
    perf.side_band(PERF_RECORD_COMM, {2 * i, 1}, words({halves(7, 7)}) + padded(std::to_string(2 * i + 1)));
  const Imported trace(perf.file(), {.sort_memory = 64 << 10});
  ASSERT_EQ(trace.samples.size(), kEach);
  for (const Seen& seen : trace.samples) ASSERT_EQ(seen.comm, std::to_string(seen.time));
  EXPECT_EQ(trace.status.late, 0U);
}

}  // namespace
}  // namespace kreel::test
