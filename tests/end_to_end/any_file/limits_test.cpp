// The limits that docs/reference/format.md states, with its figures: a trace at each is read, and one past it
// is not.
#include "format/base/limits.h"

#include <filesystem>

#include "format/system/bpf/map_note.h"
#include "raw_trace.h"
#include "support/trace_builder.h"
#include "uses.h"

namespace kreel::test {
namespace {

using namespace std::chrono_literals;
using testing::HasSubstr;

constexpr uint32_t kMiB = 1 << 20;

struct Limit {
  std::string name;
  uint32_t most;
  std::string words;
  std::function<void(RawTrace&, uint32_t count)> build;

  friend void PrintTo(const Limit& limit, std::ostream* out) { *out << limit.name; }
};

void widen(RawTrace& trace, uint32_t slots) {
  trace.info.types[0].add_field({.name = "array", .kind = FieldKind::integers, .slot_count = slots - 1});
}

Definitions stacks(uint32_t count, uint32_t caller_distance) {
  Definitions definitions{.locations = {{1, 0, LocationKind::kernel}}};
  definitions.stacks.assign(count, {1, caller_distance});
  definitions.stacks[0].caller_distance = 0;
  return definitions;
}

Definitions text_of(size_t bytes) { return {.kernel_strings = {{1, std::string(bytes, 'x')}}}; }

// With its table's own bytes, it is a little under `mib` MiB.
Definitions table_of(uint32_t mib) { return text_of(mib * kMiB - 1024); }

const Limit kLimits[] = {
    {"Payload", 64 * kMiB, "64 MiB in a frame",
     [](RawTrace& trace, uint32_t count) { trace.add_padding(count); }},
    {"EventsInAChunk", 1'048'576, "1,048,576 events in a chunk",
     [](RawTrace& trace, uint32_t count) { trace.add(trace.chunk(count)); }},
    {"SlotsInAChunk", 8'388'608 / 16, "8,388,608 slots in a chunk",
     [](RawTrace& trace, uint32_t count) {
       widen(trace, 16);
       trace.add(trace.chunk(count));
     }},
    {"SlotsInAType", 1'024, "1,024 slots in a type", widen},
    {"EventTypes", 16'384, "16,384 event types",
     [](RawTrace& trace, uint32_t count) {
       while (trace.info.types.size() < count)
         trace.info.add_type({.name = "test:" + std::to_string(trace.info.types.size())});
     }},
    {"CpuOfAnEvent", 16'383, "16,383 for a CPU's number",
     [](RawTrace& trace, uint32_t count) { trace.add(trace.chunk(1, Cpu{count})); }},
    {"CpuOfTheMachine", 16'383, "16,383 for a CPU's number",
     [](RawTrace& trace, uint32_t count) { trace.info.cpus.push_back(Cpu{count}); }},
    {"Settings", 4'096, "4,096 settings in a list",
     [](RawTrace& trace, uint32_t count) {
       for (uint32_t i = 0; i < count; ++i) trace.info.settings.set(std::to_string(i));
     }},
    {"FramesInAStack", 4'096, "4,096 frames in a stack",
     [](RawTrace& trace, uint32_t count) { trace.define(stacks(count, 1)); }},
    {"SourceFrames", 128, "128 source frames at an address",
     [](RawTrace& trace, uint32_t count) {
       trace.add_symbols({.symbols = {{ModuleKey{1}, {0, 1, "f", std::vector<SourceFrame>(count)}}}});
     }},
    {"EntriesInADictionary", 4'194'304, "4,194,304 entries in a dictionary",
     [](RawTrace& trace, uint32_t count) { trace.define(stacks(count, 0)); }},
    {"DefinitionsInASegment", 256, "256 MiB of definitions in a segment",
     [](RawTrace& trace, uint32_t count) {
       for (; count > 0; count -= std::min(count, 64U)) trace.define(table_of(std::min(count, 64U)));
     }},
    {"ColumnOnceDecompressed", 64 * kMiB, "64 MiB in a table or a column",
     [](RawTrace& trace, uint32_t count) { trace.add(trace.chunk(1), Bytes(count)); }},
    {"FramesInASegment", 262'144, "262,144 frames in a segment",
     [](RawTrace& trace, uint32_t count) {
       for (uint32_t frames = 1; frames < count; ++frames) trace.add_empty_frame();
     }},
};

class Limits : public UnderMemoryCap, public testing::WithParamInterface<Limit> {
 protected:
  Outcome verify(uint32_t count) {
    RawTrace trace(folder / "trace");
    GetParam().build(trace, count);
    trace.finish();
    return here(within_mib(512) + "kreel verify --json trace 2>&1");
  }
};

TEST_P(Limits, ATraceAtItIsIntactAndOnePastItIsToldSo) {
  const Outcome within = verify(GetParam().most);
  EXPECT_EQ(within.status, 0) << within.out;
  const Outcome past = verify(GetParam().most + 1);
  EXPECT_THAT(past.status, testing::AnyOf(1, 3));
  EXPECT_THAT(past.out, HasSubstr("past the format's limit of " + GetParam().words));
}

INSTANTIATE_TEST_SUITE_P(, Limits, testing::ValuesIn(kLimits), testing::PrintToStringParamName());

using ListedCpus = UnderMemoryCap;

// An event or a gap may have no CPU. As a member of a list, that would be the highest of numbers.
TEST_F(ListedCpus, MustEachBeOne) {
  for (const bool in_scope : {false, true}) {
    RawTrace trace(folder / (in_scope ? "scope" : "machine"));
    (in_scope ? trace.info.scope.cpus : trace.info.cpus).push_back(Cpu::none);
    trace.finish();
    const Outcome outcome = here(within_mib(512) + "kreel info " + (in_scope ? "scope" : "machine"));
    EXPECT_EQ(outcome.status, 1);
    EXPECT_THAT(outcome.err, HasSubstr("16,383 for a CPU's number"));
  }
}

// Small files of many frames, each within the limits. Together they expand to more than the cap.
class Bombs : public UnderMemoryCap {
 protected:
  static constexpr uint32_t kFrames = 72, kFrameMiB = 16;

  void expect_read_whole(uint64_t events, size_t cap_mib = 1024) {
    trace.finish();
    EXPECT_LT(std::filesystem::file_size(folder / "trace"), kMiB);
    const Outcome outcome = here(within_mib(cap_mib) + "kreel verify --json trace");
    EXPECT_EQ(outcome.status, 0) << outcome.err;
    EXPECT_THAT(outcome.out, HasSubstr("\"events\":" + std::to_string(events) + ","));
  }

  RawTrace trace{folder / "trace"};
};

TEST_F(Bombs, OfEvents) {
  // Each takes some 70 MiB once decoded, and up to eight are decoded ahead.
  constexpr uint32_t kChunks = 40;
  for (uint32_t i = 0; i < kChunks; ++i) trace.add(trace.chunk(limits::kChunkEvents));
  expect_read_whole(kChunks * limits::kChunkEvents, 2048);
}

TEST_F(Bombs, OfBytesThatNoColumnUses) {
  ChunkTable chunk = trace.chunk(1);
  chunk.small_columns.resize(size_t{kFrameMiB} * kMiB);
  for (uint32_t i = 0; i < kFrames; ++i) trace.add(chunk);
  expect_read_whole(kFrames);
}

TEST_F(Bombs, OfDictionariesThatOneEventEachKeepsAlive) {
  for (uint32_t i = 0; i < kFrames; ++i) {
    trace.define(table_of(kFrameMiB));
    trace.add(trace.chunk(1));
    trace.close_segment();
  }
  expect_read_whole(kFrames);
}

TEST_F(Bombs, OfGaps) {
  ChunkTable chunk = trace.chunk(1);
  chunk.summary.gaps = {{.begin = RawTrace::kTime, .end = RawTrace::kTime}};
  chunk.summary.gaps[0].types.resize(size_t{kFrameMiB} * kMiB / sizeof(TypeCount));
  for (uint32_t i = 0; i < kFrames; ++i) trace.add(chunk);
  expect_read_whole(kFrames);
}

TEST_F(Bombs, OfSymbols) {
  Definitions symbols{.symbols = {{ModuleKey{1}, {0, 1, std::string(size_t{kFrameMiB} * kMiB, 'x')}}}};
  for (uint64_t& start = symbols.symbols[0].symbol.start; start < kFrames; ++start)
    trace.add_symbols(symbols);
  expect_read_whole(0);
}

using OutOfMemory = UnderMemoryCap;

TEST_F(OutOfMemory, IsOneLineFromEveryCommand) {
  RawTrace trace(folder / "trace");
  trace.info.host.assign(size_t{63} * kMiB, 'x');
  trace.finish();
  for (const Use& use : all_uses()) {
    SCOPED_TRACE(use.line("trace"));
    if (use.reads_trace())
      expect_one_line(here(within_mib(use.has_window() ? 128 : 48) + use.line("trace")), 1, "out of memory");
  }
  EXPECT_THAT(files(), testing::ElementsAre("trace"));
}

TEST_F(OutOfMemory, OnAnotherThreadIsOneLineToo) {
  RawTrace trace(folder / "trace");
  trace.add(trace.chunk(limits::kChunkEvents));
  trace.finish();
  for (const std::string command :
       {"verify trace", "sql trace 'SELECT sum(number) FROM \"test:event\"'", "repack trace -o out"}) {
    SCOPED_TRACE(command);
    expect_one_line(here(within_mib(48) + "kreel " + command), 1, "out of memory");
  }
  EXPECT_THAT(files(), testing::ElementsAre("trace"));
}

class MapLimits : public UnderMemoryCap {
 protected:
  // What `kreel maps` warns of.
  std::string warnings(size_t maps, size_t fields, size_t bytes) {
    TraceBuilder trace;
    trace.declare(make_map_note_type());
    Bytes data;
    append_layout(data, {.value = std::vector<BpfField>(fields, {.kind = BpfFieldKind::text})});
    for (size_t i = 0; i < fields; ++i) append_cell(data, std::string(bytes, 'x'));
    for (size_t i = 0; i < maps; ++i)
      trace.add(make_map_note_type().name,
                {{"name", std::to_string(i)}, {"data", std::string(as_text(data))}});
    const Outcome outcome = here(within_mib(512) + "kreel maps --json '" + trace.finish(1s) + "' >/dev/null");
    EXPECT_EQ(outcome.status, 0);
    return outcome.err;
  }
};

TEST_F(MapLimits, MapsPastThemAreLeftOutWithAWarning) {
  EXPECT_EQ(warnings(256, 256, 1), "");
  EXPECT_EQ(warnings(1, 1, 4 * kMiB - 1024), "");
  EXPECT_THAT(warnings(257, 1, 1), HasSubstr("limit of 256 maps"));
  EXPECT_THAT(warnings(1, 257, 1), HasSubstr("limit of 256 fields"));
  // A reader makes room for two rounds of readings.
  EXPECT_THAT(warnings(2, 1, size_t{4} * kMiB), HasSubstr("4 MiB of their data"));
}

}  // namespace
}  // namespace kreel::test
