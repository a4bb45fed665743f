#include "format/system/process/process_table.h"

#include <gtest/gtest.h>

namespace kreel {
namespace {

using namespace std::chrono_literals;

constexpr Pid kShell{10}, kChild{20};

Time at(int seconds) { return Time{std::chrono::seconds(seconds)}; }
Tid first_thread(Pid pid) { return Tid{raw(pid)}; }

class Processes : public testing::Test {
 protected:
  Processes() {
    table.rename({}, kShell, first_thread(kShell), Comm("sh"));
    table.map({}, kShell, {0x1000, 0x5000, 0, "/bin/sh"});
  }

  void fork(int time, Pid pid) { table.fork(at(time), pid, first_thread(pid), kShell, first_thread(kShell)); }
  std::string name(int time, Pid pid) {
    return std::string(table.task_at(at(time), pid, first_thread(pid)).comm.view());
  }
  std::string place(int time, Pid pid, uint64_t address) {
    const AddressSpace* space = table.space_at(at(time), pid);
    const Mapping* mapping = space != nullptr ? space->find(address) : nullptr;
    return mapping != nullptr ? mapping->module->name + "+" + std::to_string(mapping->offset_of(address))
                              : "";
  }

  ProcessTable table{1 << 20};
};

TEST_F(Processes, AnswersAreForTheTimeAskedInAnyOrder) {
  fork(1, kChild);
  table.exec(at(3), kChild, first_thread(kChild), Comm("ls"));
  table.map(at(5), kChild, {0x1000, 0x2000, 0, "/bin/ls"});
  for (int round = 0; round < 2; ++round) {
    EXPECT_EQ(name(6, kChild) + " " + place(6, kChild, 0x1001), "ls /bin/ls+1");
    EXPECT_EQ(name(2, kChild) + " " + place(2, kChild, 0x1001), "sh /bin/sh+1");
    EXPECT_EQ(name(4, kChild) + " " + place(4, kChild, 0x1001), "ls ");
    EXPECT_EQ(name(0, kChild) + " " + place(0, kChild, 0x1001), " ");
  }
  EXPECT_EQ(place(6, kShell, 0x1001), "/bin/sh+1");
}

TEST_F(Processes, AnAnswerHoldsFromOneChangeOfNameOrMappingsToTheNext) {
  fork(1, kChild);
  table.rename(at(3), kChild, first_thread(kChild), Comm("renamed"));
  table.map(at(5), kChild, {0x8000, 0x9000, 0, "/lib/libc.so"});
  const auto steady = [&](int time) { return table.unchanged_range(at(time), kChild, first_thread(kChild)); };
  EXPECT_EQ(steady(0), (TimeRange{.end = at(1)}));
  EXPECT_EQ(steady(2), (TimeRange{at(1), at(3)}));
  EXPECT_EQ(steady(3), (TimeRange{at(3), at(5)}));
  EXPECT_EQ(steady(6), (TimeRange{at(5)}));
}

TEST_F(Processes, AMappingReplacesOnlyWhatItCovers) {
  const uint64_t before = table.space_at(at(0), kShell)->version;
  table.map(at(1), kShell, {0x2000, 0x3000, 0, "//anon"});
  EXPECT_EQ(place(2, kShell, 0x1fff), "/bin/sh+4095");
  EXPECT_EQ(place(2, kShell, 0x2000), "/tmp/perf-10.map+8192");
  EXPECT_EQ(place(2, kShell, 0x3000), "/bin/sh+8192");
  EXPECT_NE(table.space_at(at(2), kShell)->version, before);
  EXPECT_EQ(table.space_at(at(0), kShell)->version, before);
}

TEST_F(Processes, AReusedTidIsAnotherTaskAndOutlivesTheFirstOnesBurial) {
  fork(1, kChild);
  table.exit(at(2), kChild, first_thread(kChild));
  fork(4, kChild);
  EXPECT_EQ(table.task_at(at(3), kChild, first_thread(kChild)).birth, at(1));
  EXPECT_EQ(table.task_at(at(3), Pid::unknown, first_thread(kChild)).pid, kChild);
  table.forget_before(at(100));
  EXPECT_EQ(table.task_at(at(100), kChild, first_thread(kChild)).birth, at(4));
  EXPECT_EQ(place(100, kChild, 0x1000), "/bin/sh+0");
}

TEST_F(Processes, MappingsLastAsLongAsAnyThread) {
  table.fork(at(1), kShell, Tid{11}, kShell, first_thread(kShell));
  table.exit(at(2), kShell, first_thread(kShell));
  table.forget_before(at(100));
  EXPECT_EQ(place(100, kShell, 0x1000), "/bin/sh+0");
  table.exit(at(101), kShell, Tid{11});
  table.forget_before(at(200));
  EXPECT_FALSE(table.knows(kShell));
}

TEST_F(Processes, AThreadThatRunsExecLeavesNoOldTidBehind) {
  table.fork(at(1), kShell, Tid{11}, kShell, first_thread(kShell));
  table.exit(at(2), kShell, first_thread(kShell));
  table.exec(at(3), kShell, first_thread(kShell), Comm("new"));
  table.forget_before(at(100));
  EXPECT_EQ(name(100, kShell), "new");
  EXPECT_EQ(table.task_at(at(100), kShell, Tid{11}).comm.view(), "");
}

TEST_F(Processes, MendingNeverUndoesALaterChange) {
  table.rename(at(5), kShell, first_thread(kShell), Comm("newer"));
  table.map(at(5), kShell, {0x8000, 0x9000, 0, "/lib/new"});
  table.restate_task(at(4), kShell, first_thread(kShell), Comm("older"));
  EXPECT_EQ(name(6, kShell), "newer");
  const std::array<MappedFile, 1> files{{{0x8000, 0x9000, 0, "/lib/seen"}}};
  EXPECT_TRUE(table.restate_mappings(at(4), kShell, files).empty());
  EXPECT_EQ(table.restate_mappings(at(6), kShell, files).size(), 1U);
  EXPECT_EQ(place(5, kShell, 0x8000) + " " + place(6, kShell, 0x8000), "/lib/new+0 /lib/seen+0");
  table.exit_unless(at(7), [](Tid) { return false; });
  table.forget_before(at(100));
  EXPECT_FALSE(table.knows(kShell));
}

TEST_F(Processes, MemoryDoesNotGrowWithProcessesThatComeAndGo) {
  size_t early = 0, late = 0;
  for (int i = 0; i < 40000; ++i) {
    const Time time = at(1) + i * 1ms;
    const Pid pid{100 + i};
    table.fork(time, pid, first_thread(pid), kShell, first_thread(kShell));
    table.exec(time, pid, first_thread(pid), Comm("job"));
    table.map(time, pid, {0x1000, 0x2000, 0, "/tmp/job-" + std::to_string(100000 + i)});
    table.exit(time, pid, first_thread(pid));
    table.forget_before(time);
    size_t& most = i < 10000 ? early : late;
    most = std::max(most, table.memory());
  }
  EXPECT_LE(late, early);
  EXPECT_EQ(table.take_missed(), 0U);
}

TEST_F(Processes, TooManyLiveTasksGoUnnamedAndKnownOnesKeepTheirNames) {
  for (int i = 0; i < 40000; ++i) fork(1, Pid{100 + i});
  EXPECT_GT(table.take_missed(), 30'000U);
  EXPECT_LT(table.memory(), (1U << 20) + 4096);
  EXPECT_EQ(name(2, Pid{100}), "sh");
  EXPECT_EQ(name(2, Pid{40000}), "");
}

TEST_F(Processes, GeneratedCodeCannotPushOutTheProgram) {
  for (uint64_t i = 0; i < LayoutPool::kMaxMappings + 100; ++i) {
    table.map(at(1), kShell, {0x100000 + 0x1000 * i, 0x101000 + 0x1000 * i, 0, "//anon"});
    if (i % 1000 == 0) table.forget_before(at(1));
  }
  EXPECT_EQ(table.space_at(at(2), kShell)->mappings.size(), LayoutPool::kMaxMappings);
  EXPECT_EQ(place(2, kShell, 0x1000), "/bin/sh+0");
  EXPECT_EQ(table.take_missed(), 101U);
}

TEST_F(Processes, ForkedWorkersShareTheirMappings) {
  for (uint64_t i = 0; i < 1000; ++i)
    table.map({}, kShell, {0x10000 + 0x2000 * i, 0x11000 + 0x2000 * i, 0, "/lib/" + std::to_string(i)});
  for (int i = 0; i < 1000; ++i) {
    fork(1, Pid{100 + i});
    table.forget_before(at(1));
  }
  EXPECT_EQ(table.take_missed(), 0U);
  EXPECT_EQ(place(2, Pid{1099}, 0x10000 + 0x2000 * 999), "/lib/999+0");
}

}  // namespace
}  // namespace kreel
