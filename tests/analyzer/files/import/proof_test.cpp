// An imported trace claims no more than its perf.data shows: of losses, of its scope, and of names.
#include <fmt/core.h>

#include "imported.h"
#include "support/process.h"

namespace kreel::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

TEST(Losses, ALossReachesBackToTheLastRecordOfItsCpuAndCountsOnce) {
  PerfBuilder perf;
  perf.event(clock_attr()).sample({10}).sample({20, 1}).sample({30}).sample({35, 1});
  perf.side_band(PERF_RECORD_LOST, {50}, words({100, 4})).sample({50}).sample({90, 1});
  perf.side_band(PERF_RECORD_LOST_SAMPLES, {}, words({7}));
  const Imported trace(perf.file());
  EXPECT_THAT(trace.holes(), ElementsAre("lost 30-50 cpu 0 lost 4", "lost 50-90 cpu 0 lost 3"));
  EXPECT_EQ(trace.result.lost, 7U);
}

TEST(Losses, ThrottlingAndDroppedSamplesAreGapsOfTheirEventAlone) {
  perf_event_attr dummy = clock_attr();
  dummy.config = PERF_COUNT_SW_DUMMY;
  PerfBuilder perf;
  perf.event(dummy).event(clock_attr()).event(tracepoint_attr(1)).sample({10, 1, 7, 1});
  perf.side_band(PERF_RECORD_LOST_SAMPLES, {15, 1, 7, 1}, words({2}));
  perf.side_band(PERF_RECORD_THROTTLE, {20, 1, 7, 1}, words({20, 201, 201}));
  perf.side_band(PERF_RECORD_UNTHROTTLE, {30, 1, 7, 1}, words({30, 201, 201}));
  perf.side_band(PERF_RECORD_THROTTLE, {40, 1, 7, 1}, words({40, 201, 201})).sample({60, 0, 7, 1});
  const Imported trace(perf.file());
  EXPECT_THAT(trace.holes(), ElementsAre("lost 10-15 cpu 1 lost 2", "throttled 20-30 cpu 1 lost 0",
                                         "throttled 40-60 cpu 1 lost 0"));
  for (const Gap& gap : trace.gaps) {
    EXPECT_TRUE(gap.affects(trace.info.types_named("cpu-clock").at(0)->id));
    EXPECT_FALSE(gap.affects(trace.info.types_named("tracepoint:1").at(0)->id));
  }
}

TEST(Losses, AnUnreadableSampleIsAGap) {
  PerfBuilder perf;
  perf.event(clock_attr()).sample({10}).record(PERF_RECORD_SAMPLE, 0, words({100})).sample({30}).sample({40});
  const Imported trace(perf.file());
  EXPECT_THAT(trace.holes(), ElementsAre("damaged 10-30 cpu -1 lost 1"));
  EXPECT_THAT(trace.warnings, HasSubstr("1 record could not be read"));
}

TEST(Losses, TheTimeInWhichCpusWereEnabledAndDisabledIsAnEdge) {
  PerfBuilder perf;
  perf.event(clock_attr()).sample({100}).sample({800}).sample({200, 1}).sample({900, 1});
  EXPECT_EQ(Imported(perf.file()).observed, (TimeRange{time_from_ns(199), time_from_ns(801)}));
}

TraceInfo info_of(const std::string& command_line, uint64_t target = kAllTasks, bool has_index = true) {
  PerfBuilder perf(command_line);
  perf.has_index = has_index;
  perf.formats({{1, "kmem:kmalloc"}, {2, "kmem:kfree"}});
  for (const uint64_t id : {1, 2, 2}) perf.event(tracepoint_attr(id), target);
  perf.side_band(PERF_RECORD_COMM, {}, words({halves(6, 7)}) + padded("worker"));
  return Imported(perf.hit({10, 1}, 0).file()).info;
}

TEST(Scope, ComesFromTheIndexOfIds) {
  EXPECT_EQ(info_of("perf sched record").scope, Scope{});
  EXPECT_EQ(info_of("perf record -p 6", 7).scope, Scope{.pids = {Pid{6}}});
  EXPECT_EQ(info_of("perf record -t7", 7).scope, Scope{.tids = {Tid{7}}});
}

TEST(Scope, IsNarrowedByWhatOnlyTheCommandLineSays) {
  EXPECT_EQ(info_of("perf record -gC 1", kAllTasks, false).scope, Scope{.cpus = {Cpu{1}}});
  EXPECT_EQ(info_of("perf record -a --cgroup=web").scope, Scope{.cgroup = "web"});
  EXPECT_EQ(info_of("perf record --uid 5").scope, Scope{.pids = {Pid{7}}});
  EXPECT_EQ(info_of("perf record -a -o out ls -C -G x").scope, Scope{});
}

TEST(Scope, OfAnOldFileIsOnlyAsWideAsItShows) {
  EXPECT_EQ(info_of("perf record -ag sleep 1", kAllTasks, false).scope, Scope{});
  EXPECT_EQ(info_of("perf record ls -a", kAllTasks, false).scope, Scope{.pids = {Pid{7}}});
  EXPECT_EQ(info_of("", kAllTasks, false).scope, (Scope{.cpus = {Cpu{1}}, .pids = {Pid{7}}}));
}

TEST(Scope, EachFilterGoesToTheEventsBeforeIt) {
  const auto filters = [](const std::string& options) {
    Names found;
    for (const EventType& type : info_of("perf record -a " + options).types) {
      if (type.is_sample()) found.push_back(type.filter);
    }
    return found;
  };
  EXPECT_THAT(filters("-e kmem:kmalloc,kmem:kfree --event kmem:kf* --filter value>1"),
              ElementsAre("", "", "value>1"));
  EXPECT_THAT(filters("-ekmem:* --filter=value>1 -e kmem:kfree/period=1/ -- x --filter y"),
              ElementsAre("value>1", "value>1", ""));
  EXPECT_THAT(filters("--exclude-perf"), testing::Each(HasSubstr("perf")));
}

constexpr uint64_t kText = 0xffffffff9a000000, kModule = 0xffffffffc0100000, kProgram = 0xffffffffc0200000;

PerfBuilder kernel_samples() {
  PerfBuilder perf;
  perf.event(clock_attr()).kernel_mapping(0, UINT64_MAX, kText, "[kernel.kallsyms]_text");
  perf.kernel_mapping(kModule, 0x4000, 0, "/lib/modules/6.1/snd-hda.ko.xz");
  perf.side_band(PERF_RECORD_KSYMBOL, {}, words({kProgram, halves(64, 1)}) + padded("bpf_prog_filter"));
  return perf.sample({1}, kText + 0x110)
      .sample({2}, kText + 0x900)
      .sample({3}, kModule + 8)
      .sample({4}, kProgram);
}

Names functions_of(const Imported& trace) {
  Names names;
  for (const Seen& seen : trace.samples) names.push_back(seen.stack.at(0));
  return names;
}

std::string kallsyms(uint64_t text, uint64_t module = kModule, const char* end_of_line = "\n") {
  return fmt::format("{0:x} T _text{4}{1:x} t first{4}{2:x} T _etext{4}{3:x} t play\t[snd_hda]{4}", text,
                     text + 0x100, text + 0x200, module, end_of_line);
}

TEST(KernelNames, ComeOnlyFromAKallsymsThatIsHandedIn) {
  const std::string bytes = kernel_samples().file();
  const Imported bare(bytes);
  EXPECT_THAT(functions_of(bare),
              ElementsAre("kernel+0x110", "kernel+0x900", "snd_hda+0x8", "bpf_prog_filter"));
  EXPECT_THAT(bare.warnings, HasSubstr("--kallsyms"));
  for (const char* end_of_line : {"\n", "\r\n"}) {
    EXPECT_THAT(functions_of(Imported(bytes, {.kallsyms = kallsyms(kText, kModule, end_of_line)})),
                ElementsAre("first", "kernel+0x900", "play", "bpf_prog_filter"));
  }
}

TEST(KernelNames, OfAnotherBootAreMovedForTheKernelAndNotUsedForModules) {
  for (const std::string& other : {kallsyms(0xffffffff81000000), kallsyms(kText, kModule - 0x1000)}) {
    EXPECT_THAT(functions_of(Imported(kernel_samples().file(), {.kallsyms = other})),
                ElementsAre("first", "kernel+0x900", "snd_hda+0x8", "bpf_prog_filter"));
  }
}

TEST(KernelNames, AKallsymsWithoutAddressesIsRefused) {
  const std::string bytes = kernel_samples().file();
  EXPECT_THAT(refusal_of(bytes, {.kallsyms = "0000000000000000 T _text\n"}), HasSubstr("as root"));
  EXPECT_THAT(refusal_of(bytes, {.kallsyms = "ffffffff81000100 t first\n"}),
              HasSubstr("all of /proc/kallsyms"));
}

TEST(KernelNames, AnAddressThatTwoProgramsHadHasNone) {
  PerfBuilder perf = kernel_samples();
  perf.side_band(PERF_RECORD_KSYMBOL, {5}, words({kProgram - 8, halves(64, 1)}) + padded("bpf_prog_other"));
  EXPECT_EQ(functions_of(Imported(perf.file())).at(3), "0xffffffffc0200000");
}

TEST(KernelNames, ComeFromAVmlinuxOnlyIfItsBuildIdMatches) {
  const TempDir folder;
  write_file(folder / "vmlinux.s",
             ".text\n.globl _text\n_text: .skip 0x100\n.type first, %function\nfirst: .skip 0x100\n"
             ".size first, 0x100\n");
  const Outcome built =
      shell("cd " + folder.path() + " && gcc -nostdlib -static -Wl,-e,_text -Wl,--build-id=0x" +
            std::string(40, '4') + " -o vmlinux vmlinux.s");
  ASSERT_EQ(built.status, 0) << built.err;
  const auto first_name = [&](char id) {
    const std::string bytes = kernel_samples().build_id("[kernel.kallsyms]", std::string(20, id)).file();
    return functions_of(Imported(bytes, {}, folder.path())).at(0);
  };
  EXPECT_EQ(first_name('\x44'), "first");
  EXPECT_EQ(first_name('\x45'), "kernel+0x110");
}

TEST(Tasks, AreFollowedAcrossCpusInTimeOrder) {
  PerfBuilder perf;
  perf.event(clock_attr()).side_band(PERF_RECORD_COMM, {}, words({halves(7, 7)}) + padded("shell"));
  perf.side_band(PERF_RECORD_MMAP, {}, words({halves(7, 7), 0x1000, 0x1000, 0}) + padded("/bin/shell"));
  perf.sample({25, 0, 8}, 0x1010).sample({50, 0, 8}, 0x1010);
  perf.side_band(PERF_RECORD_EXIT, {60, 0, 8}, words({halves(8, 7), halves(8, 7), 60}));
  perf.side_band(PERF_RECORD_FORK, {20, 1}, words({halves(8, 7), halves(8, 7), 20}));
  perf.side_band(PERF_RECORD_COMM, {30, 1, 8}, words({halves(8, 8)}) + padded("tool"),
                 PERF_RECORD_MISC_COMM_EXEC);
  perf.side_band(PERF_RECORD_MMAP, {40, 1, 8},
                 words({halves(8, 8), 0x1000, 0x1000, 0x3000}) + padded("/bin/tool"));
  const Imported trace(perf.file());
  EXPECT_THAT(functions_of(trace), ElementsAre("shell+0x10", "tool+0x3010"));
  Names notes;
  for (const Seen& note : trace.notes) notes.push_back(note.name + " " + note.comm);
  EXPECT_THAT(notes, ElementsAre("kreel:task_start shell", "kreel:task_exec tool", "kreel:task_exit tool"));
  EXPECT_THAT(trace.holes(), IsEmpty());
}

}  // namespace
}  // namespace kreel::test
