// The recorder stores the names of user functions, so each test deletes the binaries before it replays.
#include <signal.h>

#include "workshop.h"

namespace kreel::test {
namespace {

using testing::AllOf;
using testing::Contains;
using testing::Each;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;
using testing::SizeIs;
using testing::StartsWith;

class EmbeddedNames : public Workshop {
 protected:
  // The program runs before the recorder, which meets it only after `change`.
  void record_after(const std::string& change) {
    Process program({folder_ / "bin/planted", "create", folder_ / "started", "await", folder_ / "go",
                     "library", "create", folder_ / "marked", "await", folder_ / "end"});
    await("started");
    sh(change);
    start_recorder("-p " + std::to_string(program.pid()));
    create("go");
    await("marked");
    stop_recorder();
  }

  static auto is_library_mark() {
    return HasFrames(Names{"planted_inner", "planted_outer", "library_hidden", "library_exported", "main"});
  }
};

class EmbeddedNamesOfBuild : public Workshop, public testing::WithParamInterface<const char*> {};

TEST_P(EmbeddedNamesOfBuild, AreThoseOfThePlantedFunctions) {
  build(GetParam());
  record("-- bin/planted mark");
  EXPECT_THAT(stacks_without_binaries(), ElementsAre(HasFrames(kMarkFrames)));
}

INSTANTIATE_TEST_SUITE_P(Linking, EmbeddedNamesOfBuild,
                         testing::Values("-fPIE -pie", "-fno-pie -no-pie", "-static", "-Wl,--build-id=none",
                                         "-Wl,-z,noseparate-code", "-Wl,-Ttext=0x123450"));

TEST_F(EmbeddedNames, CoverSharedLibraries) {
  build_with_library();
  record("-- bin/planted library");
  EXPECT_THAT(stacks_without_binaries(), ElementsAre(is_library_mark()));
}

TEST_F(EmbeddedNames, OfAStrippedLibraryAreTheExportedOnesAndNeverTheNearest) {
  build_with_library();
  sh("strip bin/libplanted.so");
  record("-- bin/planted library");
  EXPECT_THAT(stacks_without_binaries(), ElementsAre(AllOf(Contains(StartsWith("libplanted.so+0x")),
                                                           HasFrames(Names{"library_exported", "main"}))));
  const std::string warning = replay("trace trace.kreel").err;
  EXPECT_THAT(warning, AllOf(HasSubstr("libplanted.so (build id "), HasSubstr("--symbols DIR")));
  EXPECT_EQ(warning.find("libplanted.so"), warning.rfind("libplanted.so"));
}

TEST_F(EmbeddedNames, ComeFromTheRecordedMachinesDebugFiles) {
  build_with_library();
  sh(R"(id=$(readelf -n bin/libplanted.so | sed -n 's/.*Build ID: //p')
        mkdir -p bin/lib/debug/.build-id/${id:0:2} bin/work
        objcopy --only-keep-debug bin/libplanted.so bin/lib/debug/.build-id/${id:0:2}/${id:2}.debug
        strip bin/libplanted.so)");
  if (access("/usr/lib/debug", F_OK) != 0) GTEST_SKIP() << "there is no /usr/lib/debug to mount over";
  sh(std::string("unshare -m sh -c \"mount --bind bin/lib/debug /usr/lib/debug && kreel-record -q -e '") +
     kMarks + "' -- bin/planted library\"");
  EXPECT_THAT(stacks_without_binaries(), ElementsAre(is_library_mark()));
}

TEST_F(EmbeddedNames, CoverProcessesThatLiveTwentyMilliseconds) {
  build();
  record("-- sh -c 'for i in 1 2 3 4 5 6 7 8 9 10; do bin/planted mark sleep-ms 20; done'");
  EXPECT_THAT(stacks_without_binaries(), AllOf(SizeIs(10), Each(HasFrames(kMarkFrames))));
}

// Outside the namespace, the same path holds a program whose functions have other names.
TEST_F(EmbeddedNames, CoverAnotherMountNamespaceThatHasGoneWhenTheTraceEnds) {
  build("-Dplanted_inner=decoy_inner");
  build("", "inside");
  start_recorder(
      "-- unshare -m sh -c 'exec 3<bin/inside; mount -t tmpfs none bin; cat <&3 >bin/planted; "
      "chmod +x bin/planted; exec bin/planted await go mark'");
  ASSERT_TRUE(eventually([&] { return recorder_holds("bin/planted"); }));
  create("go");
  EXPECT_EQ(recorder_->wait().status, 0);
  EXPECT_THAT(stacks(), ElementsAre(HasFrames(kMarkFrames)));
}

TEST_F(EmbeddedNames, CoverBinariesDeletedWhileRunning) {
  build_with_library();
  record_after("rm bin/*");
  EXPECT_THAT(stacks_without_binaries(), ElementsAre(is_library_mark()));
}

TEST_F(EmbeddedNames, CoverBinariesReplacedWhileRunning) {
  build_with_library();
  build("-Dplanted_inner=decoy_inner", "decoy");
  record_after("mv bin/decoy bin/planted; rm bin/libplanted.so; mkfifo bin/libplanted.so");
  EXPECT_THAT(stacks(), ElementsAre(is_library_mark()));
}

TEST_F(EmbeddedNames, CoverReplacedBinariesThatHaveNoBuildId) {
  build_with_library("-Wl,--build-id=none");
  build("-Dplanted_inner=decoy_inner -Wl,--build-id=none", "decoy");
  record_after("mv bin/decoy bin/planted; ln -sf /dev/zero bin/libplanted.so");
  EXPECT_THAT(stacks(), ElementsAre(is_library_mark()));
}

TEST_F(EmbeddedNames, AreWithdrawnWhenAProgramWithoutABuildIdIsWrittenOver) {
  build("-Wl,--build-id=none");
  build("-Dplanted_inner=decoy_inner -Wl,--build-id=none", "decoy");
  start_recorder("-- sh -c 'bin/planted mark await go; cat bin/decoy >bin/planted; bin/planted mark'");
  ASSERT_TRUE(eventually([&] { return recorder_holds("bin/planted"); }));
  create("go");
  recorder_->wait();
  const auto found = stacks();
  ASSERT_THAT(found, SizeIs(2));
  EXPECT_THAT(found[0], Not(Contains("decoy_inner")));
  EXPECT_THAT(found[1], Not(Contains("planted_inner")));
}

TEST_F(EmbeddedNames, AreNeverThoseOfWhatReplacedAProgramBeforeTheRecorderLooked) {
  build();
  build("-Dplanted_inner=decoy_inner", "decoy");
  sh("touch -d yesterday bin/decoy");
  for (const std::string copy : {"cp", "cp -p"}) {
    record("-- sh -c 'cp bin/planted x; sleep 0.1; kill -STOP $PPID; ./x mark; sleep 0.05; " + copy +
           " bin/decoy x; sleep 0.05; kill -CONT $PPID; sleep 0.5'");
    EXPECT_THAT(stacks(), ElementsAre(Not(Contains("decoy_inner")))) << copy;
  }
}

TEST_F(EmbeddedNames, CoverAProgramThatIsStampedInTheFuture) {
  build("-Wl,--build-id=none");
  sh("touch -d tomorrow bin/planted");
  record("-- bin/planted mark sleep-ms 100");
  EXPECT_THAT(stacks_without_binaries(), ElementsAre(HasFrames(kMarkFrames)));
}

TEST_F(EmbeddedNames, NeedAFileOnlyWhileItsProcessLivesAndFindTheChildOfOneThatHasGone) {
  build();
  start_recorder(
      "-- sh -c 'bin/planted await detach-now detach await go mark create marked await end; "
      "while ! test -e end; do sleep 0.1; done'");
  ASSERT_TRUE(eventually([&] { return recorder_holds("bin/planted"); }));
  sh("rm bin/planted; touch detach-now");
  ASSERT_TRUE(eventually([&] { return !recorder_holds("bin/planted"); }));
  create("go");
  await("marked");
  EXPECT_TRUE(eventually([&] { return recorder_holds("bin/planted"); }));
  create("end");
  recorder_->wait();
  EXPECT_THAT(stacks_without_binaries(), ElementsAre(HasFrames(kMarkFrames)));
}

TEST_F(EmbeddedNames, CoverTheVdso) {
  build();
  sh("kreel-record -q -e cpu-clock -F 2000 -g -- bin/planted clock; rm -r bin");
  EXPECT_THAT(replay("trace trace.kreel").out,
              testing::ContainsRegex(" time\\+0x[0-9a-f]+ \\[\\[vdso\\]\\]"));
}

TEST_F(EmbeddedNames, AreRestatedInARingAfterTheirProgramHasGone) {
  build();
  record("--max-size 1M -- sh -c 'bin/planted mark flood 400000 mark; rm bin/planted'");
  const auto found = stacks("-e 'syscalls:sys_enter_lseek' --no-debug-files trace.kreel | sed -n '1p;$p'");
  ASSERT_THAT(found, SizeIs(2));
  EXPECT_THAT(found[0], Contains("lseek")) << "the ring has wrapped past the first mark";
  EXPECT_THAT(found[1], HasFrames(kMarkFrames));
}

TEST_F(EmbeddedNames, AreInASnapshotTakenAtTheEventItself) {
  build();
  start_recorder(std::string("--flight --snapshot-on '") + kMarks + "' -- bin/planted mark await end");
  ASSERT_TRUE(eventually([&] { return shell("ls " + folder_ / "*.kreel").status == 0; }));
  create("end");
  recorder_->wait();
  sh("rm -r bin");
  EXPECT_THAT(stacks("-e syscalls:sys_enter_lseek *.kreel"), ElementsAre(HasFrames(kMarkFrames)));
}

TEST_F(EmbeddedNames, SurviveTheRecorderBeingKilled) {
  build();
  start_recorder("-- bin/planted mark await end create ended");
  const auto is_named = [&] {
    return testing::Value(stacks("--no-debug-files trace.kreel"), Contains(HasFrames(kMarkFrames)));
  };
  EXPECT_TRUE(eventually(is_named));
  recorder_->signal(SIGKILL);
  recorder_->wait();
  create("end");
  await("ended");
  EXPECT_THAT(stacks_without_binaries(), ElementsAre(HasFrames(kMarkFrames)));
}

TEST_F(EmbeddedNames, ComeFromATableLargerThanTheBudget) {
  sh(R"(seq 200000 | sed 's/.*/.type f&,@function; f&: ret; .size f&,1/' >bin/many.s)");
  build("bin/many.s -Wl,-z,noexecstack");
  record("--max-memory 24M -- bin/planted mark");
  EXPECT_THAT(stacks_without_binaries(), ElementsAre(HasFrames(kMarkFrames)));
}

TEST_F(EmbeddedNames, AreReadWithoutFeedingTheTrace) {
  build();
  const std::string pid =
      sh("kreel-record -q -a -g -e syscalls:sys_enter_pread64 -- bin/planted mark & echo $!; wait $!").out;
  const Json info = Json::parse(replay("info --json trace.kreel").out);
  EXPECT_GT(info.at("events"), 0) << "the dynamic linker reads the C library";
  EXPECT_EQ(replay("trace --json --pid " + pid.substr(0, pid.size() - 1) + " trace.kreel").out, "");
}

TEST_F(EmbeddedNames, CanBeTurnedOff) {
  build();
  record("--no-user-symbols -- bin/planted mark");
  EXPECT_THAT(stacks_without_binaries(),
              ElementsAre(AllOf(Contains(StartsWith("planted+0x")), Not(Contains("planted_inner")))));
}

// Each runtime has a /tmp of its own, and so leaves nothing in this machine's.
class GeneratedCode : public Workshop {
 protected:
  // `prepare` runs in that /tmp, where $map is the runtime's file. The steps start once the recorder is
  // there.
  std::vector<Names> record_runtime(const std::string& prepare, const std::string& steps,
                                    const std::string& namespaces = "-m") {
    build();
    write_file(folder_ / "runtime.sh", "mount -t tmpfs none /tmp; map=/tmp/perf-$$.map\n" + prepare +
                                           "\nexec bin/planted run-slot 9 await go " + steps);
    start_recorder("-- unshare " + namespaces + " sh -e runtime.sh");
    EXPECT_TRUE(eventually([&] { return recorder_holds("-> /tmp\n"); }));
    create("go");
    EXPECT_EQ(recorder_->wait().status, 0);
    std::vector<Names> callers;
    for (const Names& stack : stacks_without_binaries())
      callers.push_back({*std::next(std::ranges::find(stack, "planted_outer"))});
    callers.erase(callers.begin());
    return callers;
  }

  static auto is(const std::string& name) { return ElementsAre(name); }
  static auto is_unnamed() { return ElementsAre(testing::MatchesRegex("perf-[0-9]+\\.map\\+0x[0-9a-f]+")); }
};

TEST_F(GeneratedCode, IsNamedFromAMapThatGrowsEvenAfterTheCodeHasRun) {
  EXPECT_THAT(record_runtime("",
                             "list-slot 0 'LazyCompile:*first a.js:1' run-slot 0 sleep-ms 1200 "
                             "run-slot 1 sleep-ms 1200 list-slot 1 second run-slot 2"),
              ElementsAre(is("LazyCompile:*first a.js:1"), is("second"), is_unnamed()));
}

TEST_F(GeneratedCode, IsNamedInAnotherPidNamespace) {
  EXPECT_THAT(record_runtime("", "list-slot 0 contained run-slot 0", "-m -p -f"),
              ElementsAre(is("contained")));
}

TEST_F(GeneratedCode, HasNoNameWhereTheAddressWasReused) {
  EXPECT_THAT(record_runtime("",
                             "list-slot 0 old list-slot 1 kept run-slot 0 run-slot 1 sleep-ms 1200 "
                             "list-slot 0 new run-slot 0"),
              ElementsAre(is_unnamed(), is("kept"), is_unnamed()));
}

TEST_F(GeneratedCode, IsNamedDespiteJunkInTheMap) {
  EXPECT_THAT(record_runtime(
                  "{ head -c 100000 /dev/zero; printf '\\nzz 1 a\\n1 ffffffffffffffff b\\n\\n1\\n'; } >$map",
                  "list-slot 0 sound run-slot 0"),
              ElementsAre(is("sound")));
}

TEST_F(GeneratedCode, IsNotNamedFromAFileThatIsNotTheProcesssOwn) {
  const std::string write = "echo 0 ffffffffffffff wrong >";
  for (const std::string& prepare :
       {write + "$map; touch -d yesterday $map", write + "$map; chown nobody $map",
        write + "/tmp/other; ln -s other $map", std::string("mkfifo $map")}) {
    sh("rm -f go ready; mkdir -p bin");
    EXPECT_THAT(record_runtime(prepare, "run-slot 0"), ElementsAre(is_unnamed())) << prepare;
  }
}

}  // namespace
}  // namespace kreel::test
