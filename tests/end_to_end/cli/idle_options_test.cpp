// An option that can have no effect is refused, or warned of where only the trace can tell.
#include <gmock/gmock.h>
#include <unistd.h>

#include "support/json.h"

namespace kreel::test {
namespace {

using testing::HasSubstr;

Outcome in_testdata(const std::string& command) {
  const TempDir folder;
  return shell("cd '" + folder.path() + "' && ln -s '" + source_path("testdata/6.1") + "'/* . && " + command);
}

TEST(IdleOptions, AreRefused) {
  for (const auto& [command, message] :
       {std::pair("kreel top --by cpu --key pid task-state/trace.kreel", "one --key or --by"),
        {"kreel trace --symbols . --no-debug-files task-state/trace.kreel", "would be read"},
        {"kreel trace --no-debug-files --sysroot . task-state/trace.kreel", "would be read"},
        {"kreel trace -i 1s task-state/trace.kreel", "unknown option '-i'"},
        {"kreel cut --keep-context --to 1s -o out task-state/trace.kreel", "needs --pid"},
        {"kreel sql --json --no-header task-state/trace.kreel 'SELECT 1'", "for text and CSV"},
        {"kreel ctl status --pid 1 --control socket", "give one"},
        {"kreel ctl status now --control socket", "only mark"},
        {"kreel ctl mark --control socket", "TEXT is required"},
        {"kreel-record --list -o out", "no other option"},
        {"kreel-record --doctor -- true", "no other option"},
        {"kreel-record -G a -G b -- true", "one cgroup"},
        {"kreel-record --bpf-interval 2s -- true", "--bpf-interval"}}) {
    const Outcome outcome = in_testdata(command);
    EXPECT_EQ(outcome.status, 2) << command;
    EXPECT_THAT(outcome.err, HasSubstr(message)) << command;
  }
}

TEST(IdleOptions, AreWarnedOf) {
  for (const auto& [command, message] :
       {std::pair("kreel maps --step 5 bpf/trace.kreel", "--step does not apply"),
        {"kreel kmemleak --folded --top 1 leak-demo/trace.kreel", "--top does not apply"},
        {"kreel diagnose --top 1 leak-demo/trace.kreel", "--top does not apply"},
        {"kreel flame -i 1s -o out.svg lockup-soft/trace.kreel", "only the latest interval"}}) {
    const Outcome outcome = in_testdata(command);
    EXPECT_EQ(outcome.status, 0) << command;
    EXPECT_THAT(outcome.err, HasSubstr(message)) << command;
  }
  for (const char* command : {"kreel maps --step 5 --linear '*' bpf/trace.kreel",
                              "kreel diagnose --top 1 --json leak-demo/trace.kreel"})
    EXPECT_THAT(in_testdata(command).err, testing::Not(HasSubstr("does not apply"))) << command;
}

TEST(IdleOptions, OfTheRecorderAreWarnedOf) {
  if (geteuid() != 0) GTEST_SKIP() << "recording tracepoints needs root";
  const std::string options = " -F 50 --exclude-user -o out -- true";
  EXPECT_THAT(in_testdata("kreel-record -e sched:sched_process_exit" + options).err,
              testing::AllOf(HasSubstr("-F does not apply"), HasSubstr("--exclude-kernel do not apply")));
  EXPECT_THAT(in_testdata("kreel-record -e cpu-clock" + options).err, testing::Not(HasSubstr("not apply")));
}

TEST(IdleOptions, TopCutsTheTablesOfWhatOnlyLists) {
  const std::string folder = source_path("testdata/6.1/");
  EXPECT_EQ(kreel_json({"stat", "--top", "1", folder + "stat-machine/trace.kreel"}).at("cpus").size(), 1U);
  EXPECT_EQ(kreel_json({"maps", "--top", "1", folder + "bpf/trace.kreel"}).at("entries").size(), 1U);
}

TEST(IdleOptions, AListThatIsGivenTwiceHasBothParts) {
  const std::string trace = source_path("testdata/6.1/task-state/trace.kreel");
  const auto total = [&](Arguments states) {
    states.insert(states.begin(), {"profile", "--off-cpu", trace});
    return kreel_json(states).at("total").get<uint64_t>();
  };
  EXPECT_EQ(total({"--state", "S", "--state", "D"}), total({"--state", "S"}) + total({"--state", "D"}));
}

}  // namespace
}  // namespace kreel::test
