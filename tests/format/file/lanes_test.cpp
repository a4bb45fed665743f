// The order of events within a chunk, and chunks that several threads fill at once.
#include <gmock/gmock.h>

#include <thread>

#include "format/file/write/staged_events.h"
#include "random_trace.h"

namespace kreel::test {
namespace {

constexpr Time kStart = time_from_ns(1000);
const Task kTask{Pid{7}, Tid{7}, {}, Comm("seven")};

TraceInfo one_type() {
  EventType type{.name = "test:event"};
  for (const char* name : {"number", "step", "echo"}) type.add_field({.name = name, .c_type = "u64"});
  TraceInfo info{.start = kStart};
  info.add_type(type);
  return info;
}

// `step` and `echo` are constant in most chunks, and in others change part of the way through.
std::array<uint64_t, 3> slots_of(uint64_t number) {
  const uint64_t step = number / 2500 * 0x1234567;
  return {number, step, number % 3 == 0 ? step : step + number / 7000};
}

using Numbered = std::tuple<Time, Cpu, uint64_t>;

// The numbers rise in the order of writing, so sorting gives the order that a reader must.
void expect_read_back(const MemorySink& sink, std::vector<Numbered> written) {
  std::ranges::sort(written);
  const TraceReader reader = open_bytes(sink.file());
  Cursor cursor = reader.read({});
  std::vector<Numbered> read;
  while (const auto step = cursor.next()) {
    for (const Event& event : step->events) {
      const uint64_t* values = event.record.values;
      ASSERT_EQ((std::array{values[0], values[1], values[2]}), slots_of(values[0]));
      read.emplace_back(event.time, event.cpu, values[0]);
    }
  }
  EXPECT_TRUE(read == written);
}

TEST(Chunk, EventsComeBackInOrderHoweverFarTheyWereOutOfIt) {
  for (const uint64_t disorder : {1, 5, 100'000}) {
    MemorySink sink;
    TraceWriter writer(sink, one_type(), {.chunk_bytes = 64 << 10});
    std::vector<Numbered> written;
    for (uint64_t number = 0; number < 20'000; ++number) {
      const Time time = kStart + Duration{number / 2 + number * 7919 % disorder};
      const Cpu cpu{static_cast<uint32_t>(number / 50 % 3)};
      writer.add({time, cpu, TypeId{0}, &kTask, StackRef::none, {slots_of(number).data()}});
      written.emplace_back(time, cpu, number);
    }
    writer.finish(kStart + Duration{200'000});
    SCOPED_TRACE(disorder);
    expect_read_back(sink, written);
  }
}

void on_threads(size_t count, const std::function<void(size_t)>& job) {
  std::vector<std::jthread> threads;
  threads.reserve(count);
  for (size_t i = 0; i < count; ++i) threads.emplace_back(job, i);
}

TEST(Lanes, FilledAtOnceTheyAreOneTraceInOrderEvenInAPipe) {
  constexpr size_t kLanes = 4, kRounds = 8, kEach = 500;
  MemorySink sink;
  TraceWriter writer(sink, one_type(), {.segment_bytes = 1000, .lanes = kLanes, .in_parallel = on_threads});
  std::vector<Numbered> written(kLanes * kRounds * kEach);
  for (size_t round = 0; round < kRounds; ++round) {
    const TaskRef task = writer.intern(kTask);
    on_threads(kLanes, [&](size_t lane) {
      for (size_t i = 0; i < kEach; ++i) {
        const uint64_t number = (round * kLanes + lane) * kEach + i;
        const Time time = kStart + Duration{round * kEach + i};
        const Cpu cpu{static_cast<uint32_t>(lane + i % 2 * kLanes)};
        std::ranges::copy(slots_of(number), writer.lane(lane).next_values());
        writer.lane(lane).add({time, cpu, TypeId{0}, task, kTask.tid}, nullptr);
        written[number] = {time, cpu, number};
      }
    });
    writer.advance(kStart + Duration{(round + 1) * kEach});
    writer.flush();
  }
  EXPECT_GT(writer.segment(), 1U);
  writer.finish(kStart + Duration{kRounds * kEach});

  expect_read_back(sink, written);
  const Readback piped = read_back(sink.file(), Via::pipe);
  EXPECT_EQ(piped.events.size(), written.size());
  EXPECT_TRUE(piped.in_order);
  EXPECT_EQ(piped.status.late, 0U);
}

}  // namespace
}  // namespace kreel::test
