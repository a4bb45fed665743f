// A perf.data in the hands of each command.
#include "perf_recording.h"

namespace kreel::test {
namespace {

using testing::HasSubstr;
using testing::Not;

class Commands : public PerfRecording {
 protected:
  Outcome attempt(const std::string& command) const { return shell("cd " + folder.path() + "; " + command); }
  int events_in(const std::string& command) const { return Json::parse(sh(command).out).at("events"); }

  const std::string calls = "-e syscalls:sys_enter_lseek --filter 'fd == 777777' -- known_calls calls 25";
};

TEST_F(Commands, OpenItByContentFromAFileAPipeOrAGzippedCopy) {
  record(calls);
  sh("cp perf.data odd-name; gzip -k perf.data");
  for (const char* command :
       {"kreel info --json odd-name", "cat perf.data | kreel info --json -", "kreel info --json perf.data.gz",
        "kreel verify --json perf.data", "cat perf.data | kreel import - -o - | kreel info --json -"}) {
    EXPECT_EQ(events_in(command), 25) << command;
  }
  for (const std::string command : {"import", "repair", "redact", "symbolize", "cut --to 100s"})
    EXPECT_EQ(events_in("kreel " + command + " -o out perf.data && kreel verify --json out"), 25) << command;
  EXPECT_THAT(sh("kreel report -o - perf.data").out, HasSubstr("sys_enter_lseek"));
  EXPECT_EQ(events_in(kRecord + "-o - " + calls + " | kreel info --json -"), 25);
}

TEST_F(Commands, NeverReplaceWhatTheyRead) {
  record(calls);
  sh(kRecord + "--threads -o threads " + calls +
     "; echo 1 T _text > names; cksum perf.data threads/* names > sums");
  for (const char* command : {"import perf.data -o perf.data", "import perf.data --kallsyms names -o names",
                              "import threads -o threads/data.0", "repair threads -o threads/data"}) {
    EXPECT_EQ(attempt(std::string("kreel ") + command).status, 2) << command;
  }
  sh("cksum perf.data threads/* names | cmp - sums");
}

TEST_F(Commands, ImportLeavesNothingOfWhatItRefuses) {
  record(calls);
  sh("kreel import perf.data -o trace.kreel; head -c 200 perf.data > stump; perf stat record -o counts true");
  for (const auto& [input, cause] : {std::pair{"trace.kreel", "a kreel trace already"},
                                     {"/bin/true", "not a perf.data"},
                                     {"stump", "cut off"},
                                     {"counts", "perf stat"}}) {
    const Outcome outcome = attempt(std::string("kreel import -o out ") + input);
    EXPECT_EQ(outcome.status, 1);
    EXPECT_THAT(outcome.err, HasSubstr(cause));
  }
  sh("test ! -e out");
}

TEST_F(Commands, ReadWhatAKilledPerfLeft) {
  write_file(folder / "work",
             "until [ $(stat -c %s perf.data) -gt 20000 ]; do known_calls spin 20; done; kill -KILL $PPID");
  EXPECT_EQ(attempt(kRecord + "-o perf.data -m 1 -e cpu-clock -- sh work").status, 128 + 9);
  const Outcome verified = attempt("kreel verify --json perf.data");
  EXPECT_EQ(verified.status, 3);
  EXPECT_EQ(Json::parse(verified.out).at("verdict"), "unfinished");
  EXPECT_GT(Json::parse(verified.out).at("events"), 20);
  EXPECT_THAT(sh("kreel flame --folded perf.data").out, HasSubstr("known_calls"));
}

TEST_F(Commands, GiveAKilledPerfsTracepointsTheFormatsOfAnotherFile) {
  const std::string event = "-e syscalls:sys_enter_lseek ";
  write_file(folder / "work",
             "until [ $(stat -c %s perf.data) -gt 20000 ]; do known_calls calls 25; done; kill -KILL $PPID");
  EXPECT_EQ(attempt(kRecord + "-o perf.data -m 4 " + event + "-- sh work").status, 128 + 9);
  for (const std::string command : {"info", "latency syscalls", "trace -e syscalls:sys_enter_lseek"})
    EXPECT_THAT(attempt("kreel " + command + " perf.data").err, HasSubstr("import --formats")) << command;

  sh(kRecord + "-o same " + event + "true; " + kRecord + "-o other -e syscalls:sys_enter_read true");
  const Outcome traced = sh("kreel import perf.data --formats same -o - | kreel trace -");
  EXPECT_THAT(traced.out, testing::ContainsRegex("sys_enter_lseek: fd: 0x0*bde31, offset: 0x0*18,"));
  EXPECT_THAT(traced.err, HasSubstr("from another perf.data"));
  EXPECT_THAT(attempt("kreel import perf.data --formats other -o out").err,
              HasSubstr("other cannot give its formats: it has no tracepoint"));
  EXPECT_EQ(attempt("kreel import perf.data --formats same -o same").status, 2);
  sh("test ! -e out");
}

TEST_F(Commands, NameUserFramesByBuildIdAndKernelFramesByKallsyms) {
  const std::string flame = "kreel flame --folded -e syscalls:sys_enter_lseek perf.data";
  // Its header has the build id of the file that the samples were taken in, which is the C library.
  record("-g " + calls);
  EXPECT_THAT(sh(flame).out, HasSubstr(";syscall 25"));
  record("--buildid-mmap -g " + calls);
  EXPECT_THAT(sh(flame).out, HasSubstr(";main;"));
  record("-g -e sched:sched_switch -- sleep 0.01");
  EXPECT_THAT(sh("kreel trace perf.data").out, Not(HasSubstr("schedule")));
  const std::string named = sh("kreel import --kallsyms /proc/kallsyms -o - perf.data | kreel trace -").out;
  EXPECT_THAT(named, HasSubstr("__schedule"));
  EXPECT_THAT(named, HasSubstr("nanosleep"));
}

TEST_F(Commands, UnwindPerfsCopiesOfTheStack) {
  record("--buildid-mmap --call-graph dwarf " + calls);
  EXPECT_THAT(sh("kreel flame --folded -e syscalls:sys_enter_lseek perf.data").out,
              HasSubstr("known_call;syscall"));
}

TEST_F(Commands, ProfileEverySampleThoughNoneHasACpu) {
  record("-e cpu-clock -- known_calls spin 50");
  const int samples = std::stoi(sh("perf script -i perf.data -F tid | wc -l").out);
  ASSERT_GT(samples, 20);
  EXPECT_EQ(std::stoi(sh("kreel flame --folded perf.data | awk '{ sum += $NF } END { print sum }'").out),
            samples);
}

TEST_F(Commands, ClaimNoLockupOrWaitFromOneCommandsEvents) {
  record("-e cpu-clock -e sched:sched_switch -- sh -c 'known_calls spin 5; sleep 0.2; known_calls spin 5'");
  for (const std::string command : {"lockup", "irq-off", "latency runqueue"})
    EXPECT_EQ(attempt("kreel " + command + " perf.data").status, 1) << command;
}

}  // namespace
}  // namespace kreel::test
