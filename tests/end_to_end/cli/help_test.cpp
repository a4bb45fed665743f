// The help: that every command has it, that it is alike, and that its examples are true.
#include <gmock/gmock.h>
#include <gtest/gtest-spi.h>

#include <filesystem>
#include <set>

#include "end_to_end/cli/samples.h"
#include "format/base/strings.h"
#include "format/base/version.h"
#include "support/help_text.h"
#include "support/process.h"

namespace kreel::test {
namespace {

using testing::HasSubstr;

TEST(Help, ListsCommandsOfEachPurpose) {
  EXPECT_THAT(all_commands(),
              testing::IsSupersetOf({"kreel record", "kreel info", "kreel latency block", "kreel redact"}));
}

TEST(Help, EveryCommandGivesItsVersionWithoutADisplay) {
  std::vector<std::string> commands = all_commands();
  commands.insert(commands.end(), {"kreel", "kreel latency", "kreel top --live", "kreel watchdog"});
  for (const std::string& command : commands) {
    const Outcome outcome = shell("unset DISPLAY WAYLAND_DISPLAY QT_QPA_PLATFORM; " + command + " --version");
    EXPECT_EQ(outcome.status, 0) << command;
    EXPECT_EQ(outcome.out, command.substr(0, command.find(' ')) + " " + std::string(version()) + "\n");
  }
}

TEST(Help, TheCommandHelpIsTheOption) {
  for (const std::string words : {"", "info", "latency", "latency block", "record", "ctl"}) {
    const Outcome outcome = shell("kreel help " + words);
    EXPECT_THAT(outcome.out, HasSubstr("Usage: kreel " + words));
    EXPECT_EQ(outcome.out, shell("kreel " + words + " -h").out) << words;
  }
}

TEST(Help, AMistypedCommandSuggestsTheNearest) {
  for (const auto& [typed, meant] : {std::pair("kmemleek", "kmemleak"),
                                     {"help diagnos", "diagnose"},
                                     {"latncy block", "latency"},
                                     {"latency runqeue", "latency runqueue"},
                                     {"syscalls", "latency syscalls"},
                                     {"wachdog", "watchdog"},
                                     {"version", "--version"}}) {
    const Outcome outcome = shell(std::string("kreel ") + typed);
    EXPECT_EQ(outcome.status, 2) << typed;
    EXPECT_THAT(outcome.err, HasSubstr(std::string("did you mean '") + meant + "'?"));
  }
}

TEST(Help, AnOptionHasOneSpellingAndOneKindOfValueEverywhere) {
  // A field need not be a duration, ctl steers one recorder, and diff takes no snapshots.
  const std::set<std::string> own_values{"kreel num-dist --than", "kreel ctl -p,--pid", "kreel diff --before",
                                         "kreel diff --after"};
  std::map<std::string, std::set<std::string>> values, long_names;
  for (const std::string& command : all_commands()) {
    for (const auto& [names, option] : read_help(command).options) {
      const auto parts = split(names, ',');
      EXPECT_THAT(parts.back(), testing::StartsWith("--")) << command;
      EXPECT_EQ(parts.size(), names.starts_with("--") ? 1 : 2) << command << " " << names;
      long_names[std::string(parts.front())].emplace(parts.back());
      if (!own_values.contains(command + " " + names)) values[std::string(parts.back())].insert(option.first);
    }
  }
  for (const auto& [name, seen] : values) EXPECT_THAT(seen, testing::SizeIs(1)) << name;
  for (const auto& [name, seen] : long_names) EXPECT_THAT(seen, testing::SizeIs(1)) << name;
}

// A folder in which examples run as they are typed, but nothing is recorded, shown or reached: the recorder
// and the viewer only read their options, as they do with --version, and ssh and perf do nothing.
class Examples : public testing::Test {
 protected:
  Examples() {
    // kreel looks for the recorder beside itself.
    std::filesystem::create_directories(folder_ / "bin");
    std::filesystem::copy_file(program_path("kreel"), folder_ / "bin/kreel-itself");
    const std::string noted = "\nstatus=$?; echo $status >>statuses; exit $status";
    write_script("kreel", R"(kreel-itself "$@")" + noted);
    for (const char* program : {"kreel-record", "kreel-gui"})
      write_script(program, "'" + program_path(program) + R"(' --version "$@" >/dev/null)" + noted);
    write_script("sudo", R"(exec "$@")");
    for (const char* program : {"ssh", "perf"}) write_script(program, "exit 1");
  }

  void write_script(const std::string& name, const std::string& body) const {
    write_file(folder_ / ("bin/" + name), "#!/bin/sh\n" + body + "\n");
    std::filesystem::permissions(folder_ / ("bin/" + name), std::filesystem::perms::owner_all);
  }

  void expect_good_usage(const std::string& example, const std::string& trace) const {
    SCOPED_TRACE(example);
    const TempDir work;
    std::filesystem::copy_file(trace, work / "trace.kreel");
    std::filesystem::create_directories(work / "build");
    const Outcome outcome = shell("cd '" + work.path() + "'; export KREEL_CONTROL_DIR=$PWD PATH='" +
                                  folder_ / "bin" + "':$PATH; exec <<<'SELECT 1'\n" + example + "\n:");
    const std::string statuses = read_file(work / "statuses");
    // An example may be of other events or times than the test's trace has.
    for (const char* excuse : {"'kreel info' lists the events in this trace", "select nothing of"}) {
      if (outcome.err.find(excuse) != std::string::npos) return;
    }
    EXPECT_THAT(statuses, testing::MatchesRegex("([013]\n)+")) << outcome.err;
  }

 private:
  TempDir folder_;
};

TEST_F(Examples, OfEveryCommandAreGoodUsage) {
  std::vector<std::string> commands = all_commands();
  commands.insert(commands.end(), {"kreel", "kreel latency"});
  for (const std::string& command : commands) {
    const std::vector<Sample> samples = samples_of(command);
    const std::string trace = (samples.empty() ? samples_of("kreel flame") : samples).front().path();
    const std::vector<std::string> examples = read_help(command).examples;
    EXPECT_THAT(examples, testing::Contains(HasSubstr(command)));
    for (const std::string& example : examples) expect_good_usage(example, trace);
  }
}

TEST_F(Examples, WouldShowBadUsage) {
  const std::string trace = samples_of("kreel flame").front().path();
  for (const char* example : {"kreel-record --presett sched | kreel info -", "kreel top --live -d soon",
                              "kreel flame --state D trace.kreel"}) {
    EXPECT_NONFATAL_FAILURE(expect_good_usage(example, trace), "statuses");
  }
}

}  // namespace
}  // namespace kreel::test
