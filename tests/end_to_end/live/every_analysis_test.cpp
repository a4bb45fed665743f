// The analyses are found in the help, so a new one is tested here without being named.
#include <gmock/gmock.h>
#include <unistd.h>

#include <map>
#include <regex>

#include "format/base/strings.h"
#include "support/json.h"

namespace kreel::test {
namespace {

using testing::HasSubstr;

// For those that cannot do without options.
const std::map<std::string, std::string> kOptions{
    {"multi-trace", "-e sched:sched_waking -e 'sched:sched_switch//key=next_pid/' --key pid"},
    {"num-dist", "-e 'sched:sched_switch//delay=prev_prio/'"},
    {"top", "-e sched:sched_switch"}};

std::vector<std::string> analyses() {
  std::vector<std::string> commands;
  const std::string overview = kreel({"--help"}).out;
  const std::regex row(R"(  ([a-z-]+( [a-z-]+)?) +[A-Z].*)");
  for (const std::string_view view : split(overview, '\n')) {
    const std::string line(view);
    if (std::smatch match; std::regex_match(line, match, row)) {
      const std::string name = match[1];
      if (shell("kreel help " + name).out.find("--snapshot-dir") == std::string::npos) continue;
      commands.push_back(name + " " + (kOptions.contains(name) ? kOptions.at(name) : ""));
    }
  }
  return commands;
}

// Without what tells a pipe from a file.
std::vector<Json> results(std::string output, const std::string& path) {
  for (const std::string& name : {path, std::string("standard input"), std::string("the recording")}) {
    for (size_t at = 0; (at = output.find(name)) != std::string::npos;)
      output.replace(at, name.size(), "FILE");
  }
  std::vector<Json> lines;
  for (const std::string_view line : split(trim(output), '\n')) {
    lines.push_back(Json::parse(line));
    lines.back().erase("checked");
  }
  return lines;
}

void expect_same_from_file(const std::string& command, const Outcome& live, const std::string& path) {
  SCOPED_TRACE(command);
  const Outcome replayed = shell("kreel " + command + " " + path);
  ASSERT_EQ(live.status, replayed.status) << live.err << replayed.err;
  // A stalled machine can deliver an event after its time has passed, which only a file can put in order.
  if (live.err.find("arrived late") != std::string::npos) return;
  EXPECT_EQ(Json::diff(results(live.out, path), results(replayed.out, path)), Json::array());
}

TEST(EveryAnalysis, IsFoundInTheHelp) {
  EXPECT_THAT(analyses(),
              testing::IsSupersetOf({"diagnose ", "flame ", "info ", "latency runqueue ", "lockup "}));
}

TEST(EveryAnalysis, GivesTheSameIntervalsFromAPipeAsFromAFile) {
  const std::string trace = source_path("testdata/6.1/diagnose-faults/disk.kreel");
  std::vector<std::string> commands = analyses();
  // Each interval of `info` gives the length of the trace, which a pipe tells only at its end.
  for (std::string& command : commands) command += command == "info " ? "" : " -i 1s";
  commands.emplace_back("trace -e sched:sched_waking");
  for (const std::string& command : commands) {
    const Outcome piped = shell("kreel " + command + " --json - < <(cat " + trace + ")");
    expect_same_from_file(command + " --json", piped, trace);
  }
}

TEST(EveryAnalysis, RecordsWhatItNeedsAndGivesTheSameResultAsFromTheFile) {
  if (geteuid() != 0) GTEST_SKIP() << "recording tracepoints needs root";
  for (const std::string& command : analyses()) {
    // BPF programs are loaded only in the guest.
    if (command.starts_with("maps")) continue;
    const TempDir folder;
    const Outcome live = shell("kreel " + command + " --json --live --save " + folder / "trace" +
                               " -- sh -c 'known_calls calls 100 spin 50; sleep 0.1'");
    const bool needs_hardware = command.starts_with("kvm-exit") || command.starts_with("split-lock");
    if (needs_hardware && live.err.find("nothing was recorded") != std::string::npos) continue;
    EXPECT_EQ(live.status, 0) << command << ": " << live.err;
    expect_same_from_file(command + " --json", live, folder / "trace");
  }
}

TEST(EveryAnalysis, IntervalsOfAShellPipelineAreThoseOfItsCopy) {
  if (geteuid() != 0) GTEST_SKIP() << "recording tracepoints needs root";
  const TempDir folder;
  const std::string command = "latency syscalls -i 100ms --json";
  const Outcome live = shell(
      "kreel-record --preset syscalls --flush 50ms -o - -- sh -c 'for i in 1 2 3; do "
      "known_calls calls 100; sleep 0.1; done' | tee " +
      folder / "trace" + " | kreel " + command + " -");
  expect_same_from_file(command, live, folder / "trace");
  EXPECT_GE(results(live.out, folder / "trace").size(), 3);
  EXPECT_THAT(live.out, HasSubstr("lseek"));
}

}  // namespace
}  // namespace kreel::test
