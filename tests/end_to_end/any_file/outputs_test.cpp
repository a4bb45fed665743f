// No command replaces what it reads, or leaves half of what it writes.
#include <sys/ptrace.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <filesystem>

#include "uses.h"

namespace kreel::test {
namespace {

using testing::ElementsAre;

using Outputs = InFolder;

bool is_about_to_write_in(pid_t pid, const std::string& folder) {
  __ptrace_syscall_info call{};
  ptrace(PTRACE_GET_SYSCALL_INFO, pid, sizeof call, &call);
  if (call.op != PTRACE_SYSCALL_INFO_ENTRY || call.entry.nr != SYS_write) return false;
  std::error_code closed;
  const std::string link = "/proc/" + std::to_string(pid) + "/fd/" + std::to_string(call.entry.args[0]);
  return std::filesystem::read_symlink(link, closed).parent_path() == std::filesystem::canonical(folder);
}

// Follows the command's system calls, and sends the signal with its first write to a file in `folder`.
// Returns its wait status, or nothing if it cannot be followed.
std::optional<int> signal_in_mid_write(const std::string& line, const std::string& folder, int number) {
  const std::string command = "cd '" + folder + "'; exec " + program_path("") + line + " &>/dev/null";
  const pid_t pid = fork();
  if (pid == 0) {
    signal(number, SIG_DFL);
    if (ptrace(PTRACE_TRACEME, 0, 0, 0) == 0) execlp("bash", "bash", "-c", command.c_str(), nullptr);
    _exit(1);
  }
  int status = 0;
  if (waitpid(pid, &status, 0) != pid || !WIFSTOPPED(status)) return std::nullopt;
  ptrace(PTRACE_SETOPTIONS, pid, 0, PTRACE_O_TRACESYSGOOD | PTRACE_O_TRACEEXEC | PTRACE_O_EXITKILL);
  while (WIFSTOPPED(status) && !is_about_to_write_in(pid, folder)) {
    ptrace(PTRACE_SYSCALL, pid, 0, 0);
    waitpid(pid, &status, 0);
  }
  if (!WIFSTOPPED(status)) return status;
  kill(pid, number);
  ptrace(PTRACE_DETACH, pid, 0, 0);
  waitpid(pid, &status, 0);
  return status;
}

TEST_F(Outputs, NoneReplacesItsInputUnderAnyName) {
  here("touch in; ln in hard; ln -s in soft");
  for (const Use& use : all_uses()) {
    const std::string trace = read_file(use.trace);
    write_file(folder / "in", trace);
    std::vector<std::string> commands{use.line("in") + " >>in"};
    if (use.writes_file())
      commands = {use.line("in", "in"), use.line("in", "hard"), use.line("soft", "./in"),
                  use.line("in", "soft")};
    if (!use.has_window())
      commands.push_back(use.line("-", "in") + (use.writes_file() ? " <in" : " <in 1<>in"));
    for (const std::string& command : commands) {
      SCOPED_TRACE(command);
      const Outcome outcome = here(command);
      // To the command, a script's mistake is a failure and not bad usage.
      expect_one_line(outcome, use.command == "kreel script" && use.writes_file() ? 1 : 2,
                      "is the trace being read");
      EXPECT_TRUE(read_file(folder / "in") == trace);
    }
  }
  EXPECT_THAT(files(), ElementsAre("hard", "in", "soft"));
}

TEST_F(Outputs, NoneReplacesAScriptOrAQuery) {
  const std::string trace = " '" + source_path("testdata/6.1/bpf/trace.kreel") + "'";
  write_file(folder / "lua", "print(1)");
  write_file(folder / "sql", "SELECT 1");
  expect_one_line(here("kreel script lua" + trace + " >>lua"), 2, "is the script being read");
  expect_one_line(here("kreel script lua --live -o lua -- true"), 2, "is the script being read");
  expect_one_line(here("kreel sql -f sql" + trace + " >>sql"), 2, "is the query being read");
  EXPECT_EQ(here("cat *").out, "print(1)SELECT 1");
}

TEST_F(Outputs, OfSeveralNoneIsWrittenIfOneIsTheInput) {
  write_file(folder / "out-2", read_file(source_path("testdata/6.1/task-state/trace.kreel")));
  const std::string events = "-e 'sched:sched_switch//delay=prev_prio/,sched:sched_waking//delay=prio/'";
  expect_one_line(here("kreel num-dist " + events + " --heatmap out out-2"), 2, "is the trace being read");
  EXPECT_THAT(files(), ElementsAre("out-2"));
}

TEST_F(Outputs, AFullDiskLeavesTheEarlierFileAndNoOther) {
  write_file(folder / "out", "earlier");
  for (const Use& use : all_uses()) {
    if (!use.writes_file()) continue;
    SCOPED_TRACE(use.line(use.trace));
    // The limit would hold for a file of messages too.
    expect_one_line(here("prlimit --fsize=16 " + use.line(use.trace) + " 2>&1 | cat >&2"), 1,
                    "out: File too large");
    EXPECT_EQ(read_file(folder / "out"), "earlier");
    EXPECT_THAT(files(), ElementsAre("out"));
  }
}

TEST_F(Outputs, ASignalInMidWriteLeavesTheEarlierFileAndNoOther) {
  write_file(folder / "out", "earlier");
  for (const Use& use : all_uses()) {
    if (!use.writes_file()) continue;
    for (const int number : {SIGINT, SIGTERM, SIGKILL}) {
      SCOPED_TRACE(use.line(use.trace) + ", signal " + std::to_string(number));
      const auto status = signal_in_mid_write(use.line(use.trace), folder.path(), number);
      if (!status) GTEST_SKIP() << "ptrace is not allowed";
      EXPECT_TRUE(WIFSIGNALED(*status) && WTERMSIG(*status) == number) << *status;
      EXPECT_EQ(read_file(folder / "out"), "earlier");
      ASSERT_THAT(files(), ElementsAre("out"));
    }
  }
}

class OneOutput : public InFolder {
 protected:
  const std::string command =
      "kreel export --format folded '" + source_path("testdata/6.1/lockup-soft/trace.kreel") + "' -o ";
};

TEST_F(OneOutput, KeepsALinkAndIsNoMorePublicThanWhatItReplaces) {
  EXPECT_EQ(here("umask 022; touch private; chmod 640 private; ln -s private link; " + command + "link && " +
                 command + "new && cmp private new && stat -c %A link private new")
                .out,
            "lrwxrwxrwx\n-rw-r-----\n-rw-r--r--\n");
}

TEST_F(OneOutput, DoesNotReplaceALinkThatLeadsNowhere) {
  expect_one_line(here("ln -s nowhere link; " + command + "link"), 1, "link is a link that leads to no file");
  EXPECT_EQ(here("readlink link").out, "nowhere\n");
}

TEST_F(OneOutput, IsAppendedWhereTheShellAppends) {
  here("echo earlier >log; " + command + "/dev/stdout >>log; " + command + "/dev/fd/5 5>>log");
  const std::string once = here(command + "-").out;
  EXPECT_EQ(read_file(folder / "log"), "earlier\n" + once + once);
}

// Without /proc, as on a file system that has no nameless files, it has a temporary name from the start.
TEST_F(OneOutput, IsWholeOrAbsentWithATemporaryNameToo) {
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
  GTEST_SKIP() << "a sanitizer needs /proc";
#endif
  const std::string without_proc = "unshare -m sh -c 'mount -t tmpfs none /proc && exec \"$@\"' sh ";
  if (here(without_proc + "true").status != 0) GTEST_SKIP() << "a mount namespace needs root";
  EXPECT_EQ(here(without_proc + command + "out").status, 0);
  expect_one_line(here(without_proc + "prlimit --fsize=16 " + command + "out 2>&1 | cat >&2"), 1,
                  "File too large");
  EXPECT_EQ(read_file(folder / "out"), here(command + "-").out);
  EXPECT_THAT(files(), ElementsAre("out"));
}

}  // namespace
}  // namespace kreel::test
