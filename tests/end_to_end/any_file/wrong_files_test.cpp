// What is no trace, and where no result fits: one line and a status, from every command.
#include <unistd.h>

#include <csignal>

#include "uses.h"

namespace kreel::test {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

using WrongFiles = InFolder;

// Standard output is then a pipe that has no reader.
const std::string kIntoClosedPipe = "mkfifo ~/pipe; exec 3<>~/pipe >~/pipe 3<&-; rm ~/pipe; ";

TEST_F(WrongFiles, EveryCommandWorksOnTheRightOne) {
  for (const char* command : {"kreel latency block", "kreel verify", "kreel symbolize"})
    ASSERT_THAT(all_uses(), Contains(testing::Field(&Use::command, command)));
  ASSERT_THAT(all_uses(), Contains(testing::Field(&Use::words, HasSubstr("--heatmap"))));
  for (const Use& use : all_uses()) {
    SCOPED_TRACE(use.line(use.trace));
    const Outcome outcome = here("rm -f out; " + use.line(use.trace));
    EXPECT_EQ(outcome.status, 0) << "if it is new, special_uses() may need a row: " << outcome.err;
    EXPECT_GT((use.writes_file() ? read_file(folder / "out") : outcome.out).size(), 16);
  }
}

TEST_F(WrongFiles, AsInputEachGetsOneLineAndNothingIsWritten) {
  here("touch empty; mkdir folder; seq 1000 >text");
  const std::pair<std::string, std::string> cases[] = {{"empty", "empty is empty"},
                                                       {"folder", "folder is a directory"},
                                                       {"text", "text is not a kreel trace"},
                                                       {"missing", "cannot open missing: No such file"}};
  for (const Use& use : all_uses()) {
    for (const auto& [input, words] : cases) {
      SCOPED_TRACE(use.line(input));
      const Outcome outcome = here(use.line(input));
      expect_one_line(outcome, 1,
                      use.reads_trace() || input == "missing" ? words : input + " is not a perf.data");
      EXPECT_EQ(outcome.out, "");
    }
  }
  EXPECT_THAT(files(), ElementsAre("empty", "folder", "text"));
}

TEST_F(WrongFiles, StandardInputThatIsEmptyCutClosedOrEndlessGetsOneLine) {
  for (const Use& use : all_uses()) {
    if (use.has_window()) continue;  // it takes no pipe
    const std::string line = use.line("-"), head = "head -c 20 '" + use.trace + "' | ";
    for (const std::string& command : {"true | " + line, head + line, line + " <&-", line + " </dev/zero"}) {
      SCOPED_TRACE(command);
      expect_one_line(here(command), 1, "standard input");
    }
  }
  EXPECT_THAT(files(), IsEmpty());
}

void expect_quiet_end(const Outcome& outcome) {
  EXPECT_EQ(outcome.status, 128 + SIGPIPE);
  EXPECT_EQ(outcome.err, "");
}

TEST_F(WrongFiles, AFullDiskAndAClosedOutputEachGetOneLineAndAClosedPipeNone) {
  std::vector<std::string> lines{"kreel --help", "kreel info --help", "kreel-record --help",
                                 "kreel-record --version"};
  for (const Use& use : all_uses()) {
    if (!use.writes_file()) lines.push_back(use.line(use.trace));
    if (use.has_window()) lines.insert(lines.end(), {use.line(use.trace, "-"), "kreel-gui --help"});
  }
  for (const std::string& line : lines) {
    SCOPED_TRACE(line);
    expect_quiet_end(here(kIntoClosedPipe + line));
    expect_one_line(here(line + " >/dev/full"), 1, "standard output: No space left");
    expect_one_line(here(line + " >&-"), 1, "cannot write standard output");
  }
}

TEST_F(WrongFiles, APlaceThatTakesNoOutputGetsOneLine) {
  here("mkdir folder");
  const std::pair<std::string, std::string> cases[] = {{"folder", "folder: Is a directory"},
                                                       {"missing/out", "missing/out: No such file"},
                                                       {"/dev/full", "/dev/full: No space left"}};
  for (const Use& use : all_uses()) {
    if (!use.writes_file()) continue;
    for (const auto& [output, words] : cases) {
      SCOPED_TRACE(use.line(use.trace, output));
      expect_one_line(here(use.line(use.trace, output)), 1, words);
    }
  }
  EXPECT_THAT(files(), ElementsAre("folder"));
}

TEST_F(WrongFiles, TheRecorderSaysOneLineWhereItCannotWrite) {
  if (geteuid() != 0) GTEST_SKIP() << "recording needs root";
  const std::string record = "kreel-record -e cpu-clock --control none -o ";
  expect_one_line(here(record + "missing/out -- true"), 1, "missing/out: No such file");
  expect_one_line(here(record + ". -- true"), 1, "Is a directory");
  expect_one_line(here(record + "/dev/full -- true"), 1, "No space left");
  expect_one_line(here(kIntoClosedPipe + record + "- -- true"), 1, "closed the pipe");
  expect_quiet_end(here(kIntoClosedPipe + "kreel-record --list"));
  expect_one_line(here("prlimit --fsize=16 " + record + "out -- true 2>&1 | cat >&2"), 1, "File too large");
  EXPECT_THAT(files(), IsEmpty());
}

TEST_F(WrongFiles, AScriptThatPrintsWithoutEndStopsAtAClosedPipe) {
  for (const std::string call : {"print", "io.write", "io.stdout:write"}) {
    write_file(folder / "loop.lua", "while true do " + call + "('x') end");
    expect_quiet_end(
        here(kIntoClosedPipe + "kreel script loop.lua '" + source_path("testdata/v1/plain.kreel") + "'"));
  }
}

TEST_F(WrongFiles, AnotherUsersTraceGetsOneLineWithTheFix) {
  if (geteuid() != 0) GTEST_SKIP() << "giving a file to another user needs root";
  expect_one_line(here("install -m 600 -o 65534 '" + source_path("testdata/v1/plain.kreel") +
                       "' theirs; "
                       "setpriv --bounding-set=-all --inh-caps=-all kreel info theirs"),
                  1, "sudo chown");
}

TEST_F(WrongFiles, ACommandThatKreelStartsStillDiesOfAClosedPipe) {
  if (geteuid() != 0) GTEST_SKIP() << "recording needs root";
  const std::string command = " -e cpu-clock -- bash -c 'yes | true; exit ${PIPESTATUS[0]}'";
  for (const std::string starter : {"kreel record -o /dev/null", "kreel trace --live"})
    EXPECT_EQ(here("env --default-signal=PIPE " + starter + command).status, 128 + SIGPIPE) << starter;
}

TEST_F(WrongFiles, AScriptAQueryOrAKallsymsWithoutEndIsRefused) {
  const std::string trace = " '" + source_path("testdata/6.1/bpf/trace.kreel") + "'";
  expect_one_line(here("kreel script /dev/zero" + trace), 2, "not the text of a Lua script");
  expect_one_line(here("kreel sql -f /dev/zero" + trace), 2, "too large to be a query");
  expect_one_line(here("kreel import --kallsyms /dev/zero -o out" + trace), 1, "over 256 MiB");
}

}  // namespace
}  // namespace kreel::test
