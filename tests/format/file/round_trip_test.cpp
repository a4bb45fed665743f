#include <gmock/gmock.h>

#include <numeric>
#include <random>

#include "format/file/codec/column.h"
#include "random_trace.h"
#include "support/trace_builder.h"

namespace kreel::test {
namespace {

using namespace std::chrono_literals;

constexpr uint64_t kSeeds = 25;

void expect_same(const std::vector<PlainEvent>& read, const std::vector<PlainEvent>& written) {
  for (size_t i = 0; i < std::min(read.size(), written.size()); ++i)
    ASSERT_EQ(read[i], written[i]) << "event " << i;
  EXPECT_EQ(read.size(), written.size());
}

TEST(RoundTrip, AnyEventsComeBackExactlyAndInOrder) {
  for (uint64_t seed = 0; seed < kSeeds; ++seed) {
    const RandomTrace trace(seed);
    EXPECT_EQ(open_bytes(trace.sink.file()).info(), trace.info);
    for (const Via via : {Via::file, Via::pipe}) {
      SCOPED_TRACE(testing::Message() << "seed " << seed << (via == Via::pipe ? ", pipe" : ""));
      const Readback back = read_back(trace.sink.file(), via);
      expect_same(back.events, trace.events);
      EXPECT_EQ(back.gaps, trace.gaps);
      EXPECT_TRUE(back.in_order);
      EXPECT_TRUE(back.status.complete);
      EXPECT_EQ(back.status.damage_count, 0u);
      EXPECT_EQ(back.status.begin, trace.info.start);
      EXPECT_EQ(back.status.end, trace.end);
    }
  }
}

TEST(RoundTrip, ChunksLargeEnoughToBeDecodedOnOtherThreadsComeBackToo) {
  for (uint64_t seed = 100; seed < 104; ++seed) {
    const RandomTrace trace(seed, {.events = 60'000, .chunk_bytes = 1 << 20, .segment_bytes = 300 << 10});
    expect_same(read_back(trace.sink.file(), Via::file).events, trace.events);
  }
}

// The chosen slots of every event, in order.
std::vector<std::string> read_slots(const TraceReader& trace, const std::vector<std::vector<bool>>& chosen,
                                    ReadOptions options) {
  std::vector<std::string> values;
  Cursor cursor = trace.read(std::move(options));
  while (const auto step = cursor.next()) {
    for (const Event& event : step->events) {
      for (const Field& field : event.type->fields) {
        for (uint32_t i = 0; i < field.slot_count; ++i) {
          if (!chosen[raw(event.type->id)][field.slot + i]) continue;
          values.emplace_back(field.holds_text() ? event.record.text(field)
                                                 : std::to_string(event.record.element(field, i)));
        }
      }
    }
  }
  return values;
}

TEST(RoundTrip, AnyChoiceOfSlotsEqualsThoseSlotsOfAFullRead) {
  size_t compared = 0;
  for (uint64_t seed = 0; seed < kSeeds; ++seed) {
    const TraceReader trace = open_bytes(RandomTrace(seed).sink.file());
    std::mt19937_64 random(seed);
    std::vector<std::vector<bool>> chosen;
    for (const EventType& type : trace.info().types) {
      auto& slots = chosen.emplace_back(type.slot_count);
      std::generate(slots.begin(), slots.end(), [&] { return random() % 3 == 0; });
    }
    const auto expected = read_slots(trace, chosen, {});
    EXPECT_TRUE(read_slots(trace, chosen, {.slots = chosen}) == expected) << "seed " << seed;
    compared += expected.size();
  }
  EXPECT_GT(compared, 10'000u);
}

TEST(RoundTrip, AnyTimeRangeEqualsThatRangeOfAFullRead) {
  for (uint64_t seed = 0; seed < kSeeds; ++seed) {
    const bool with_late_events = seed % 2 == 1;
    const RandomTrace trace(seed, {.with_late_events = with_late_events});
    const Readback full = read_back(trace.sink.file(), Via::file);
    std::mt19937_64 random(seed);
    for (int round = 0; round < 8; ++round) {
      const auto some_time = [&] {
        return full.events[random() % full.events.size()].time + Duration{random() % 3} - 1ns;
      };
      const auto [begin, end] = std::minmax({some_time(), some_time()});
      const TimeRange range{begin, end};
      SCOPED_TRACE(testing::Message() << "seed " << seed << " round " << round);
      Readback expected = full;
      std::erase_if(expected.events, [&](const PlainEvent& event) { return !range.contains(event.time); });
      std::erase_if(expected.gaps, [&](const Gap& gap) { return !range.touches(gap.begin, gap.end); });
      const Readback part =
          read_back(trace.sink.file(), round == 0 && !with_late_events ? Via::pipe : Via::file, {range});
      expect_same(part.events, expected.events);
      EXPECT_EQ(part.gaps, expected.gaps);
    }
  }
}

TEST(RoundTrip, AShortRangeReadsLittleOfTheFile) {
  const RandomTrace trace(7, {.events = 100'000});
  const Time middle = trace.events[trace.events.size() / 2].time;
  const Readback part = read_back(trace.sink.file(), Via::file, {{middle, middle + 1ns}});
  EXPECT_FALSE(part.events.empty());
  EXPECT_LT(part.status.bytes_read, trace.sink.file().size() / 4);
}

TEST(RoundTrip, ChosenTypesComeBackAloneAndAllAreCounted) {
  for (uint64_t seed = 0; seed < 8; ++seed) {
    RandomTrace trace(seed);
    const Readback back = read_back(trace.sink.file(), Via::file, {.types = {true}});
    const Readback indexed = read_back(trace.sink.file(), Via::file, {.index_only = true});
    EXPECT_EQ(std::accumulate(back.status.type_counts.begin(), back.status.type_counts.end(), size_t{0}),
              trace.events.size());
    std::erase_if(trace.events,
                  [](const PlainEvent& event) { return !event.rest.starts_with("test:type0"); });
    expect_same(back.events, trace.events);
    EXPECT_EQ(indexed.status.type_counts, back.status.type_counts);
    EXPECT_EQ(indexed.gaps, trace.gaps);
    EXPECT_EQ(indexed.status.bytes_read, 0u);
  }
}

TEST(RoundTrip, LateEventsAreKeptAndCountedAndAFilePutsThemInOrder) {
  RandomTrace trace(3, {.with_late_events = true});
  ASSERT_GT(trace.late, 0u);
  const Readback from_file = read_back(trace.sink.file(), Via::file);
  expect_same(from_file.events, trace.events);
  EXPECT_EQ(from_file.status.late, trace.late);

  Readback from_pipe = read_back(trace.sink.file(), Via::pipe);
  EXPECT_EQ(from_pipe.status.late, trace.late);
  std::ranges::stable_sort(from_pipe.events, {},
                           [](const PlainEvent& event) { return std::pair(event.time, event.cpu); });
  expect_same(from_pipe.events, trace.events);
}

void expect_name_at_event(int segments_later) {
  const Mapping mapping{0x1000, 0x2000, 0,
                        std::make_shared<const Module>(Module{ModuleKey{5}, ModuleKind::file, "app"})};
  const Task task;
  TraceBuilder trace;
  const TypeId type = trace.declare("test:event", "").id;
  const std::array<Location, 1> frames{{{0x1010, &mapping, LocationKind::user}}};
  trace.writer().add({TraceBuilder::kStart, Cpu{0}, type, &task, trace.writer().intern(frames)});
  for (int segment = 1; segment <= segments_later; ++segment) {
    trace.writer().close_segment();
    trace.writer().add({TraceBuilder::kStart + 1ms * segment, Cpu{0}, type, &task});
  }
  trace.writer().add_symbol(*mapping.module, {0x10, 4, "late"});

  const TraceReader reader = TraceReader::open(trace.finish(1s));
  Cursor cursor = reader.read({{TraceBuilder::kStart, TraceBuilder::kStart + 1ns}});
  std::optional<Step> step;
  do step = cursor.next();
  while (step->events.empty());
  const Event& event = step->events.front();
  const Symbol* symbol = event.symbols->symbol(*mapping.module, event.stack->location->symbol_offset());
  ASSERT_NE(symbol, nullptr);
  EXPECT_EQ(symbol->name, "late");
  EXPECT_EQ(event.symbols->symbol(*mapping.module, 0x14), nullptr);
}

TEST(RoundTrip, ASymbolThatFollowsInTheNextSegmentIsKnownAtItsEvent) { expect_name_at_event(1); }

TEST(RoundTrip, ASymbolThatFollowsSomeShortSegmentsLaterIsKnownAtItsEvent) { expect_name_at_event(5); }

TEST(Column, EveryCodingGivesBackExtremeValues) {
  const std::vector<uint64_t> values{0, ~0ull, 1ull << 63, 1,     1ull << 63,
                                     0, 127,   128,        ~0ull, 0x7fffffffffffffff};
  const std::vector<uint64_t> keys{1, 2, 1, 1, ~0ull, 0, 127, 2, 2, 0};
  for (uint8_t predictor = 1; predictor <= raw(Predictor::typical); ++predictor) {
    for (const bool dictionary : {false, true}) {
      const Coding coding{Predictor{predictor}, dictionary};
      if (dictionary && coding.predictor == Predictor::typical) continue;  // both would use the literals
      Bytes bytes;
      ColumnEncoder encoder;
      for (const ByteSpan part : encoder.encode(coding, values, keys)) append(bytes, part);
      EXPECT_LE(bytes.size(), max_column_bytes(values.size()));
      std::vector<uint64_t> decoded(values.size());
      ColumnDecoder().decode(coding, bytes, keys, decoded);
      EXPECT_EQ(decoded, values) << int{predictor} << " " << dictionary;
    }
  }
}

}  // namespace
}  // namespace kreel::test
