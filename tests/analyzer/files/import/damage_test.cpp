// A perf.data is a stranger's file: whatever its bytes, it gives a sound trace or an error that names it.
#include <random>

#include "format/base/error.h"
#include "imported.h"
#include "support/paths.h"

namespace kreel::test {
namespace {

PerfBuilder varied_recording() {
  perf_event_attr grouped = clock_attr(kUsualFields | PERF_SAMPLE_READ | PERF_SAMPLE_CALLCHAIN);
  grouped.read_format = PERF_FORMAT_GROUP | PERF_FORMAT_ID;
  perf_event_attr copying = clock_attr(kUsualFields | PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER);
  copying.sample_regs_user = 0xff0fff;
  PerfBuilder perf("perf record -C 0-1 -e demo:* --filter value>0");
  perf.event(grouped).event(tracepoint_attr(42)).event(copying).formats({{42, "demo:hit"}});
  perf.kernel_mapping(0xffffffff81000000, 0x1000, 0xffffffff81000000, "[kernel.kallsyms]_text");
  perf.side_band(PERF_RECORD_KSYMBOL, {}, words({0xffffffffc0000000, 64}) + padded("bpf_prog"));
  perf.side_band(PERF_RECORD_COMM, {}, words({halves(7, 7)}) + padded("shell"));
  perf.side_band(PERF_RECORD_MMAP, {}, words({halves(7, 7), 0x1000, 0x1000, 0}) + padded("/bin/shell"));
  for (uint64_t time = 100; time < 400; time += 100) {
    perf.sample({time}, 0x1010,
                words({1, time, 100, 4, PERF_CONTEXT_KERNEL, 0xffffffff81000010, PERF_CONTEXT_USER, 0x1010}));
    perf.sample(
        {time + 1, 0, 7, 2}, 0x1010,
        words({PERF_SAMPLE_REGS_ABI_64}) + words(std::vector<uint64_t>(20, 0x1020)) + words({8, 0x1030, 8}));
    perf.side_band(PERF_RECORD_FORK, {time + 2}, words({halves(time, 7), halves(time, 7), time}));
    perf.side_band(PERF_RECORD_THROTTLE, {time + 3}, words({time, 100, 100}));
    perf.side_band(PERF_RECORD_LOST, {time, 1}, words({101, 2})).hit({time, 1, 7, 1}, 5).end_round();
  }
  return perf;
}

std::string spoiled(std::string bytes, std::mt19937_64& random) {
  if (random() % 4 == 0) bytes.resize(1 + random() % bytes.size());
  for (uint64_t changes = random() % 4; changes > 0; --changes) {
    const size_t at = random() % bytes.size();
    if (random() % 4 == 0) {
      bytes.replace(at / 4 * 4, 8, 8, random() % 2 == 0 ? '\xff' : '\0');
    } else {
      bytes[at] = static_cast<char>(bytes[at] ^ 1 << random() % 8);
    }
  }
  return bytes;
}

// Set KREEL_SPOIL_ROUNDS for a longer search.
void expect_sound_when_spoiled(const std::string& bytes, int rounds) {
  if (const char* more = std::getenv("KREEL_SPOIL_ROUNDS")) rounds = std::atoi(more);
  std::mt19937_64 random(bytes.size());
  int imported = 0;
  for (int round = 0; round < rounds; ++round) {
    try {
      const Imported trace(spoiled(bytes, random), {.compression_level = 1});
      ASSERT_EQ(trace.status.damage_count, 0U) << round << ": " << trace.status.damage[0].what;
      ASSERT_EQ(trace.samples.size(), trace.result.samples) << round;
      ASSERT_EQ(trace.status.complete, trace.result.is_complete) << round;
      ++imported;
    } catch (const Error& error) {
      ASSERT_THAT(error.what(), testing::HasSubstr("the perf.data")) << round;
    }
  }
  EXPECT_GT(imported, rounds / 4);
}

TEST(Damage, CutsAndFlippedBytesGiveASoundTraceOrAnError) {
  PerfBuilder perf = varied_recording();
  ASSERT_EQ(Imported(perf.file()).samples.size(), 9U);
  expect_sound_when_spoiled(perf.file(), 300);
  expect_sound_when_spoiled(perf.pipe(), 300);
  expect_sound_when_spoiled(perf.compress(83).pipe(), 100);
}

TEST(Damage, TheSameHoldsForWhatPerfRecordedInTheGuest) {
  for (const std::string name : {"copies", "file", "pipe", "zstd"}) {
    SCOPED_TRACE(name);
    expect_sound_when_spoiled(read_file(source_path("testdata/6.12/fuzz-seeds/" + name + ".data")), 60);
  }
}

TEST(Damage, TheSameHoldsForOtherPeoplesRecordings) {
  for (const char* name :
       {"linux-perf-data/sleep.compressed.data", "perf_data_converter/perf.data.branch-4.14",
        "perf_data_converter/perf.data.piped.header_features_aligned-6.12"}) {
    const auto path = sample_path(std::string("perf-data/") + name);
    if (!path) GTEST_SKIP() << "the sample files are absent";
    expect_sound_when_spoiled(read_file(*path), 60);
  }
}

TEST(Damage, AFileCutAnywhereNeverPassesForWhole) {
  const std::string bytes = varied_recording().file();
  for (size_t size = 0; size < bytes.size(); size += 13) {
    const std::string part = bytes.substr(0, size);
    if (!refusal_of(part).empty()) continue;
    EXPECT_THAT(Imported(part).warnings, testing::HasSubstr("cut off")) << size;
  }
}

TEST(Damage, RecordsThatUnpackWithoutBoundAreRefused) {
  PerfBuilder perf;
  perf.event(clock_attr()).sample({1});
  for (int i = 0; i < 2000; ++i) perf.record(72, 0, std::string(65000, '\0'));
  EXPECT_THAT(refusal_of(perf.compress(81).file()), testing::HasSubstr("grow over"));
}

TEST(Limits, AFileAtEachIsReadAndOnePastItIsToldSo) {
  const auto with_events = [](size_t count) {
    PerfBuilder perf;
    for (size_t i = 0; i < count; ++i) perf.event(clock_attr());
    perf.has_index = false;
    return refusal_of(perf.sample({1}).file());
  };
  EXPECT_EQ(with_events(8192), "");
  EXPECT_THAT(with_events(8193), testing::HasSubstr("limit of 8,192 events"));

  // The first event's list of ids is the zeros that are appended here.
  const auto with_ids = [](uint64_t count) {
    std::string bytes = PerfBuilder().event(clock_attr()).sample({1}).file();
    const auto attrs = load<uint64_t>(as_byte_span(bytes).data() + 24);
    bytes.replace(attrs + sizeof(perf_event_attr), 16, words({bytes.size(), count * 8}));
    return refusal_of(bytes.append(words({PerfBuilder::id_of({})})).append((count - 1) * 8, '\0'));
  };
  EXPECT_EQ(with_ids(4'194'304), "");
  EXPECT_THAT(with_ids(4'194'305), testing::HasSubstr("limit of 4,194,304 event ids"));
  EXPECT_THAT(with_ids((8 << 20) + 1), testing::HasSubstr("limit of 64 MiB"));

  const auto with_formats = [](size_t mib) {
    PerfBuilder perf;
    perf.formats({{1, "test:" + std::string(size_t{32} << 10, 'x')}});
    for (size_t i = 0; i < mib * 32; ++i) perf.event(tracepoint_attr(1));
    return refusal_of(perf.hit({1}, 7).file());
  };
  EXPECT_EQ(with_formats(15), "");
  EXPECT_THAT(with_formats(17), testing::HasSubstr("limit of 16 MiB"));
}

}  // namespace
}  // namespace kreel::test
