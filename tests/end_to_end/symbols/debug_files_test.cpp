// What the analyzer adds from files that it finds by build id, and what `kreel symbolize` stores of that.
#include "support/decompressed.h"
#include "workshop.h"

namespace kreel::test {
namespace {

using testing::AllOf;
using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;
using testing::StartsWith;

const Names kInlinedFrames{"planted_inlined", "planted_inner", "planted_outer", "main"};

// "planted.c:12" for the line that has this comment.
std::string line_with(const std::string& comment) {
  const std::string source = read_file(source_path("tests/end_to_end/symbols/programs/planted.c"));
  const auto end = source.begin() + static_cast<ptrdiff_t>(source.find("// line of " + comment));
  return "planted.c:" + std::to_string(std::count(source.begin(), end, '\n') + 1) + "\n";
}

class DebugFiles : public Workshop {
 protected:
  // Records a stripped program, of which only debug/planted.debug is then left.
  void record_stripped(const std::string& flags = "") {
    build("-g " + flags);
    sh("mkdir debug; objcopy --only-keep-debug --compress-debug-sections bin/planted debug/planted.debug; "
       "strip bin/planted");
    record("-- bin/planted mark");
    sh("rm bin/planted");
  }

  void expect_source(const std::string& arguments, const std::string& environment = "") {
    EXPECT_THAT(stacks(arguments, environment), ElementsAre(HasFrames(kInlinedFrames)));
    EXPECT_THAT(replay("trace " + arguments, environment).out,
                testing::ContainsRegex("planted_inlined \\(inlined\\) \\[[^ ]+\\] " + line_with("the mark") +
                                       "[^\n]* planted_inner\\+0x[^\n]* " + line_with("the inlined call") +
                                       "[^\n]* planted_outer\\+0x[^\n]* " + line_with("the inner call")));
  }

  // The server listens on every interface, so it gets a network that has only loopback. Returns what runs a
  // command there, with the server named.
  std::string start_server(const std::string& served) {
    server_.emplace(Arguments{"unshare", "-n", "sh", "-ec",
                              "cd " + folder_.path() +
                                  "; ip link set lo up; touch isolated; unset DEBUGINFOD_URLS; "
                                  "exec debuginfod -F -d :memory: -c 1 -C2 -p 8002 " +
                                  served});
    await("isolated");
    if (HasFatalFailure()) return "";
    const std::string environment =
        "DEBUGINFOD_URLS=http://127.0.0.1:8002 nsenter -n -t " + std::to_string(server_->pid());
    // The client remembers a miss, so each try has a cache of its own.
    EXPECT_TRUE(eventually([&] {
      sh("rm -rf home; mkdir home");
      return testing::Value(stacks("trace.kreel", environment), Contains(HasFrames(kInlinedFrames)));
    })) << server_->err();
    return environment;
  }

  std::optional<Process> server_;
};

class DebugFileOfBuild : public DebugFiles, public testing::WithParamInterface<const char*> {};

TEST_P(DebugFileOfBuild, GivesNamesLinesAndInlinedFrames) {
  record_stripped(GetParam());
  expect_source("--symbols debug trace.kreel");
}

INSTANTIATE_TEST_SUITE_P(Linking, DebugFileOfBuild,
                         testing::Values("-fPIE -pie", "-fno-pie -no-pie",
                                         "-gdwarf-4 -Wl,-z,noseparate-code"));

TEST_F(DebugFiles, IncludeTheProgramItselfWhereItWasRecorded) {
  build("-g");
  record("-- bin/planted mark");
  expect_source("trace.kreel");
  EXPECT_THAT(stacks("--no-debug-files trace.kreel"),
              ElementsAre(AllOf(HasFrames(kMarkFrames), Not(Contains("planted_inlined")))));
}

TEST_F(DebugFiles, AreFoundInASysroot) {
  record_stripped();
  sh(R"(id=$(readelf -n debug/planted.debug | sed -n 's/.*Build ID: //p')
        mkdir -p root/usr/lib/debug/.build-id/${id:0:2}
        mv debug/planted.debug root/usr/lib/debug/.build-id/${id:0:2}/${id:2}.debug)");
  expect_source("--sysroot root trace.kreel");
}

TEST_F(DebugFiles, AreFetchedFromDebuginfodOnlyWhenItIsNamed) {
  if (shell("command -v debuginfod").status != 0) GTEST_SKIP() << "debuginfod is not installed";
  record_stripped();
  expect_source("trace.kreel", start_server("debug"));
  EXPECT_THAT(stacks(), ElementsAre(Contains(StartsWith("planted+0x"))));
}

TEST_F(DebugFiles, WithAnotherBuildIdAreNotUsedWhereverTheyAre) {
  record_stripped();
  build("-g -Dplanted_inner=decoy_inner");
  sh(R"(id=$(readelf -n debug/planted.debug | sed -n 's/.*Build ID: //p')
        mkdir -p wrong/.build-id/${id:0:2}
        cp bin/planted wrong/.build-id/${id:0:2}/${id:2}.debug)");
  EXPECT_THAT(stacks("--symbols wrong trace.kreel"),
              ElementsAre(AllOf(Contains(StartsWith("planted+0x")), Not(Contains("main")))));
}

TEST_F(DebugFiles, AreNeverWaitedForWhenAPathLeadsToAFifoOrADevice) {
  record_stripped();
  sh("mkfifo bin/planted debug/fifo; ln -s /dev/zero bin/planted.debug; ln -s . debug/loop");
  expect_source("--symbols debug trace.kreel");
  EXPECT_EQ(sh("ls -A home").out, "");
}

TEST_F(DebugFiles, ThatDoNotExistAreAUsageError) {
  const Outcome outcome = kreel({"trace", "--symbols", folder_ / "nowhere", "trace.kreel"});
  EXPECT_EQ(outcome.status, 2);
  EXPECT_THAT(outcome.err, HasSubstr("nowhere: No such file"));
}

TEST_F(DebugFiles, NeedNotBeThereForNamesToBeDemangled) {
  build("-Dplanted_inner=_ZN4shop4Cart3addEi -Dplanted_outer=_ZN4shop8checkout17h0123456789abcdefE");
  record("-- bin/planted mark");
  EXPECT_THAT(stacks_without_binaries(),
              ElementsAre(HasFrames(Names{"shop::Cart::add", "shop::checkout", "main"})));
}

TEST_F(DebugFiles, AreNotNeededAfterSymbolizeNorAfterCopiesOfThat) {
  record_stripped();
  replay("symbolize --symbols debug -o named.kreel trace.kreel");
  sh("rm -r debug");
  expect_source("--no-debug-files named.kreel");
  for (const std::string command : {"cut --from 0", "repair", "redact", "symbolize"}) {
    SCOPED_TRACE(command);
    replay(command + " -o copy.kreel named.kreel");
    expect_source("--no-debug-files copy.kreel");
  }
  replay("redact --strip-symbols -o copy.kreel named.kreel");
  EXPECT_THAT(replay("trace copy.kreel").out, Not(HasSubstr("planted")));
}

class StackCopies : public DebugFiles {
 protected:
  void SetUp() override {
    DebugFiles::SetUp();
    if (!IsSkipped()) build_with_library("-fomit-frame-pointer");
  }

  static auto is_library_mark() {
    return HasFrames(Names{"planted_inner", "planted_outer", "library_hidden", "library_exported", "main"});
  }
};

TEST_F(StackCopies, GiveTheCallersThatFramePointersDoNot) {
  record("--call-graph fp -- bin/planted library");
  EXPECT_THAT(stacks(), ElementsAre(AllOf(Contains("planted_inner"), Not(Contains("library_hidden")))));
  record("--call-graph dwarf -- bin/planted library");
  EXPECT_THAT(stacks(), ElementsAre(AllOf(is_library_mark(), Contains("_start"))));
  EXPECT_THAT(replay("trace --json trace.kreel").out, Not(HasSubstr("sample_stack")));
}

TEST_F(StackCopies, AreUnwoundThroughASignalHandler) {
  record("--call-graph dwarf,16K -- bin/planted signal");
  EXPECT_THAT(stacks(), ElementsAre(AllOf(HasFrames(Names{"planted_outer", "planted_handler"}),
                                          HasFrames(Names{"planted_raiser", "main"}))));
}

TEST_F(StackCopies, AreUnwoundFromAnyInstructionAndOutOfTheVdso) {
  sh("kreel-record -q -e cpu-clock -F 2000 --call-graph dwarf -- bin/planted clock");
  size_t in_vdso = 0;
  for (const Names& stack : stacks()) {
    if (std::ranges::count(stack, "time") + std::ranges::count(stack, "planted_clock_reader") == 0) continue;
    in_vdso += stack.front() == "time";
    EXPECT_THAT(stack, HasFrames(Names{"planted_clock_reader", "main"}));
  }
  EXPECT_GT(in_vdso, 0);
}

TEST_F(StackCopies, EndWhereTheCopyDoes) {
  record("--call-graph dwarf,256 -- bin/planted library");
  const auto found = stacks();
  ASSERT_THAT(found, ElementsAre(Contains("planted_inner")));
  EXPECT_EQ(Names(found[0].end() - 2, found[0].end()), (Names{"planted_outer", "[truncated]"}))
      << "its frame is larger than the copy";
}

TEST_F(StackCopies, EndAtAMissingFileAndSayWhichItIs) {
  record("--call-graph dwarf -- bin/planted library");
  sh("mkdir elsewhere; mv bin/libplanted.so elsewhere/renamed");
  EXPECT_THAT(stacks(), ElementsAre(AllOf(Contains("planted_outer"), Not(Contains("main")))));
  EXPECT_THAT(replay("trace trace.kreel").err, HasSubstr("unwind tables of libplanted.so"));
  EXPECT_THAT(stacks("--symbols elsewhere trace.kreel"), ElementsAre(is_library_mark()));
}

TEST_F(StackCopies, EndAtAFileWithoutABuildIdAndDoNotAskForIt) {
  build_with_library("-fomit-frame-pointer -Wl,--build-id=none");
  record("--call-graph dwarf -- bin/planted library");
  EXPECT_THAT(replay("trace trace.kreel").err,
              AllOf(HasSubstr("no build id for planted"), Not(HasSubstr("--symbols"))));
}

TEST_F(StackCopies, AreUnwoundForAnalysesToo) {
  sh("kreel-record -q --preset sched --call-graph dwarf -- bin/planted sleep-ms 100");
  EXPECT_THAT(replay("task-state --than 50ms --comm planted --json trace.kreel").out, HasSubstr("\"main\""));
}

TEST_F(StackCopies, AreReplacedWithFramesBySymbolize) {
  record("--call-graph dwarf -o copies.kreel -- bin/planted library flood 40");
  replay("cut --from 0 -o cut.kreel copies.kreel");
  replay("symbolize -o trace.kreel cut.kreel");
  const auto found = stacks_without_binaries();
  ASSERT_EQ(found.size(), 41);
  EXPECT_THAT(found.front(), is_library_mark());
  EXPECT_THAT(found.back(), HasFrames(Names{"lseek", "main"}));
  EXPECT_THAT(replay("trace --no-stacks trace.kreel").out, HasSubstr("fd: 0x000bde31"));
  EXPECT_THAT(replay("trace --no-debug-files copies.kreel").err, HasSubstr("unwind tables"));
  EXPECT_THAT(replay("trace trace.kreel").err, Not(HasSubstr("unwind tables")));
}

TEST_F(StackCopies, StayInACutAndAreGoneAfterRedaction) {
  // A program's environment lies at the top of its stack.
  sh(std::string("env -i PATH=\"$PATH\" SECRET=only-on-the-stack kreel-record -q -e '") + kMarks +
     "' --call-graph dwarf,64K -- bin/planted library");
  replay("cut --from 0 -o cut.kreel trace.kreel");
  EXPECT_THAT(stacks("cut.kreel"), ElementsAre(is_library_mark()));
  const std::string warning = replay("redact -o redacted.kreel cut.kreel").err;
  EXPECT_THAT(warning, HasSubstr("stack copies were dropped"));
  replay("symbolize -o named.kreel cut.kreel");
  replay("redact -o named-redacted.kreel named.kreel");
  EXPECT_THAT(stacks("named-redacted.kreel"), ElementsAre(is_library_mark()));

  for (const std::string& secret : {std::string("only-on-the-stack"), folder_.path()}) {
    const auto holds_it = [&](const char* file) {
      return decompressed_bytes(folder_ / file).find(secret) != std::string::npos;
    };
    EXPECT_TRUE(holds_it("cut.kreel")) << secret;
    EXPECT_FALSE(holds_it("redacted.kreel")) << secret;
    EXPECT_FALSE(holds_it("named-redacted.kreel")) << secret;
  }
}

TEST_F(StackCopies, HaveASizeThatIsChecked) {
  for (const char* bad : {"lbr", "dwarf,0", "dwarf,1M", "dwarf,"})
    EXPECT_EQ(kreel_record({"--call-graph", bad, "-o", folder_ / "trace.kreel", "--", "true"}).status, 2)
        << bad;
}

}  // namespace
}  // namespace kreel::test
