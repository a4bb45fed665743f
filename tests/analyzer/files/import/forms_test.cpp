// The forms that a perf.data and its samples can take.
#include "imported.h"

namespace kreel::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

PerfBuilder two_events() {
  PerfBuilder perf;
  perf.event(clock_attr()).event(tracepoint_attr(42)).formats({{42, "demo:hit"}});
  perf.sample({10}).hit({30, 0, 7, 1}, 5).sample({20, 1}).hit({40, 1, 8, 1}, 6);
  return perf;
}

void expect_two_events(const std::string& bytes) {
  const Imported trace(bytes);
  ASSERT_THAT(trace.timeline(), ElementsAre("10 cpu-clock", "20 cpu-clock", "30 demo:hit", "40 demo:hit"));
  EXPECT_EQ(trace.samples[0].fields.at("sample_period"), 1000000U);
  EXPECT_EQ(trace.samples[3].fields.at("value"), 6U);
  EXPECT_EQ(trace.samples[3].cpu, Cpu{1});
  EXPECT_EQ(trace.samples[3].tid, Tid{8});
  EXPECT_EQ(trace.info.architecture, "x86_64");
  EXPECT_TRUE(trace.status.complete);
}

TEST(Forms, FilesAndPipesReadAlikeWhateverTheirCompressionAndAttrSize) {
  for (const uint32_t compression : {0U, 81U, 83U}) {
    for (const size_t attr_size : {size_t{PERF_ATTR_SIZE_VER0}, sizeof(perf_event_attr), size_t{256}}) {
      SCOPED_TRACE(testing::Message() << compression << " " << attr_size);
      PerfBuilder perf = two_events();
      perf.attr_size = attr_size;
      if (compression != 0) perf.compress(compression);
      expect_two_events(perf.file());
      expect_two_events(perf.pipe());
    }
  }
}

TEST(Forms, PerfsClosingMessageInAPipeIsNoDamage) {
  expect_two_events(two_events().pipe() + "[ perf record: Woken up 1 times to write data ]\n");
}

TEST(Forms, FindsItsFieldsAmongAllOthersAndNamesThoseLeftOut) {
  perf_event_attr attr = clock_attr((PERF_SAMPLE_MAX << 1) - 1);
  attr.read_format = PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_ID | PERF_FORMAT_LOST;
  attr.branch_sample_type = PERF_SAMPLE_BRANCH_HW_INDEX | 1 << 19;
  attr.sample_regs_user = 0xff0fff;
  std::vector<uint64_t> registers(20);
  registers[8] = 0x5010;
  PerfBuilder perf;
  perf.event(attr);
  perf.record(PERF_RECORD_SAMPLE, PERF_RECORD_MISC_KERNEL,
              words({101, 0xffff0001, halves(3, 4), 50, 0xadd, 101, 101, 1, 777}) + words({1, 2, 101, 0}) +
                  words({3, PERF_CONTEXT_KERNEL, 0xffff0001, 0xffff0002}) + words({12, 0}) +
                  words({1, 9, 1, 2, 3, 4}) + words({PERF_SAMPLE_REGS_ABI_64}) + words(registers) +
                  words({16, 1, 2, 8}) + std::string(80, 'x'));
  const Imported trace(perf.file());
  ASSERT_THAT(trace.timeline(), ElementsAre("50 cpu-clock"));
  const Seen& seen = trace.samples[0];
  EXPECT_EQ(seen.tid, Tid{4});
  EXPECT_EQ(seen.cpu, Cpu{1});
  EXPECT_EQ(seen.fields.at("sample_period"), 777U);
  EXPECT_EQ(seen.fields.at("sample_addr"), 0xaddU);
  EXPECT_THAT(seen.stack, ElementsAre("0xffff0001", "0xffff0002", "0x5010"));
  for (const char* part :
       {"branch stacks of 1 sample", "raw data of 1 sample", "counter values, registers, weights",
        "physical addresses, AUX data, cgroups, page sizes, newer ones (0x2000000)"}) {
    EXPECT_THAT(trace.warnings, HasSubstr(part));
  }
}

TEST(Forms, AGroupReadGivesEachCounterThatMovedItsChange) {
  perf_event_attr leader = clock_attr(kUsualFields | PERF_SAMPLE_READ);
  leader.read_format = PERF_FORMAT_GROUP | PERF_FORMAT_ID | PERF_FORMAT_TOTAL_TIME_RUNNING;
  perf_event_attr member = leader;
  member.config = PERF_COUNT_SW_PAGE_FAULTS;
  member.sample_period = 0;
  PerfBuilder perf;
  perf.event(leader).event(member);
  perf.sample({10}, 1, words({2, 0, 1000, 100, 3, 200})).sample({30}, 1, words({2, 0, 2500, 100, 3, 200}));
  perf.sample({40}, 1, words({2, 0, 3000, 100, 10, 200})).sample({20, 1}, 1, words({2, 0, 900, 101, 4, 201}));
  Names periods;
  for (const Seen& seen : Imported(perf.file()).samples)
    periods.push_back(seen.name + " " + std::to_string(seen.fields.at("sample_period")));
  EXPECT_THAT(periods, ElementsAre("cpu-clock 1000", "page-faults 3", "cpu-clock 900", "page-faults 4",
                                   "cpu-clock 1500", "cpu-clock 500", "page-faults 7"));
}

TEST(Forms, TheCyclesOfTwoKindsOfCoreAreOneEvent) {
  perf_event_attr big = clock_attr(), little = big;
  big.type = little.type = PERF_TYPE_HARDWARE;
  big.config = halves(PERF_COUNT_HW_CPU_CYCLES, 4);
  little.config = halves(PERF_COUNT_HW_CPU_CYCLES, 7);
  const Imported trace(PerfBuilder().event(big).event(little).sample({10}).sample({20, 1, 7, 1}).file());
  EXPECT_THAT(trace.timeline(), ElementsAre("10 cycles", "20 cycles"));
  EXPECT_EQ(trace.info.types_named("cycles").size(), 1U);
}

TEST(Forms, SamplesWithoutATimeOrACpuKeepTheirOrderAndSaySo) {
  PerfBuilder perf;
  perf.event(clock_attr(PERF_SAMPLE_IP | PERF_SAMPLE_TID));
  for (const uint64_t tid : {9, 8}) perf.record(PERF_RECORD_SAMPLE, 0, words({1, halves(tid, tid)}));
  const Imported trace(perf.file());
  ASSERT_THAT(trace.timeline(), ElementsAre("0 cpu-clock", "0 cpu-clock"));
  EXPECT_EQ(trace.samples[0].tid, Tid{9});
  EXPECT_EQ(trace.samples[0].cpu, Cpu::none);
  EXPECT_THAT(trace.warnings, HasSubstr("no time for 2 samples"));
  EXPECT_THAT(trace.warnings, HasSubstr("no CPU for 2 samples"));
}

TEST(Forms, AnIdTellsTheCpuOfASampleWithoutOne) {
  PerfBuilder perf;
  perf.event(clock_attr(PERF_SAMPLE_TIME | PERF_SAMPLE_ID)).record(PERF_RECORD_SAMPLE, 0, words({5, 101}));
  EXPECT_EQ(Imported(perf.file()).samples.at(0).cpu, Cpu{1});
}

TEST(Forms, AKilledRecordingKeepsItsSamplesAndIsUnfinished) {
  const Imported trace(two_events().unfinished_file() + words({halves(PERF_RECORD_SAMPLE, 48 << 16), 100}));
  EXPECT_THAT(trace.timeline(),
              ElementsAre("10 cpu-clock", "20 cpu-clock", "30 tracepoint:42", "40 tracepoint:42"));
  EXPECT_EQ(trace.samples.at(2).fields.at("raw"), 12U);
  EXPECT_FALSE(trace.status.complete);
  EXPECT_LE(to_ns(trace.observed.end), 31) << "CPU 0 may have had more";
  EXPECT_THAT(trace.warnings, HasSubstr("perf did not finish"));
}

TEST(Forms, NamesTheClockAndTiesItToTheCalendar) {
  EXPECT_EQ(Imported(two_events().file()).info.clock, "perf");
  perf_event_attr attr = clock_attr();
  attr.use_clockid = 1;
  attr.clockid = CLOCK_BOOTTIME;
  PerfBuilder perf;
  perf.features[29] = words({halves(1, CLOCK_BOOTTIME), 1'700'000'000'000'000'000, 4});
  const TraceInfo info = Imported(perf.event(attr).sample({10}).file()).info;
  EXPECT_EQ(info.clock, "boottime");
  EXPECT_EQ(info.wall_clock, (WallClock{time_from_ns(4), 1'700'000'000'000'000'000, 0, "UTC"}));
}

TEST(Forms, WhatIsNotSupportedIsRefusedByName) {
  const std::string good = two_events().file();
  EXPECT_THAT(refusal_of("2ELIFREP" + good.substr(8)), HasSubstr("big-endian"));
  EXPECT_THAT(refusal_of("PERFFILE" + good.substr(8)), HasSubstr("version 1"));
  EXPECT_THAT(refusal_of(good.substr(0, 50)), HasSubstr("cut off"));
  EXPECT_THAT(refusal_of(PerfBuilder().event(clock_attr()).unfinished_file()), HasSubstr("no sample"));
  EXPECT_THAT(refusal_of(two_events().record(76, 0, words({0})).file()), HasSubstr("perf stat"));

  PerfBuilder part = two_events();
  part.features[24] = words({1});
  EXPECT_THAT(refusal_of(part.file()), HasSubstr("--threads"));

  PerfBuilder aux;
  aux.event(clock_attr()).record(71, 0, words({16, 0, 0, 0, 0})).records += std::string(16, '\0');
  EXPECT_THAT(refusal_of(aux.file()), HasSubstr("only AUX data"));
  EXPECT_THAT(Imported(aux.sample({5}).file()).warnings, HasSubstr("left out 16 bytes of AUX data"));
}

}  // namespace
}  // namespace kreel::test
