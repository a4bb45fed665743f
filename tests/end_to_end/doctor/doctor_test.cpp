// Each verdict is held to what a recording with the same rights does.
#include <gmock/gmock.h>
#include <sys/stat.h>
#include <unistd.h>

#include "support/process.h"

namespace kreel::test {
namespace {

using testing::HasSubstr;
using testing::Not;

constexpr const char* kAsNobody = "setpriv --reuid 65534 --regid 65534 --clear-groups ";

class Doctor : public testing::Test {
 protected:
  void SetUp() override {
    if (geteuid() != 0) GTEST_SKIP() << "changing the user needs root";
    chmod(folder.path().c_str(), 0755);
    ASSERT_EQ(run({"cp", program_path("kreel-record"), recorder}).status, 0);
    ASSERT_EQ(run({"cp", workload_path("known_calls"), probed}).status, 0);
  }

  std::string examine_and_compare(const std::string& prefix) const {
    const Outcome doctor = shell(prefix + recorder + " --doctor");
    EXPECT_EQ(doctor.status, 0);
    const std::vector<std::pair<std::string, std::string>> recordings{
        {"own programs", "-e cpu-clock:u"},
        {"whole machine", "-e cpu-clock:k -a"},
        {"tracepoints", "-e sched:sched_switch"},
        {"kprobes", "-e kprobe:schedule"},
        {"uprobes", "-e 'uprobe:main@\"" + probed + "\"'"},
        {"hardware counters", "-e cycles:u"},
        {"counters", "--preset counters"},
        {"default", ""}};
    for (const auto& [check, options] : recordings) {
      const bool works =
          shell(prefix + recorder + " --control none -o /dev/null " + options + " -- true").status == 0;
      EXPECT_THAT(doctor.out, HasSubstr((works ? "yes  " : "NO   ") + check));
    }
    return doctor.out;
  }

  TempDir folder;
  std::string recorder = folder / "kreel-record";
  std::string probed = folder / "known_calls";  // the recorder itself may have been stripped
};

TEST_F(Doctor, AsRootItAgreesWithRecordingAndLeavesNoProbe) {
  EXPECT_THAT(examine_and_compare(""), HasSubstr("yes  tracepoints"));
  EXPECT_THAT(read_file("/sys/kernel/tracing/uprobe_events"), Not(HasSubstr("/proc/self/exe")));
}

TEST_F(Doctor, WithoutPrivilegeItAgreesWithRecordingAndNamesTheFixes) {
  const std::string report = examine_and_compare(kAsNobody);
  EXPECT_THAT(report, HasSubstr("not root"));
  EXPECT_THAT(report, HasSubstr("no permission to read /proc/slabinfo; run as root"));
}

TEST_F(Doctor, TooFewDescriptorsAreNamed) {
  EXPECT_THAT(shell("ulimit -n 40; " + recorder + " --doctor").out,
              HasSubstr("NO   descriptors        the limit is 40"));
}

TEST_F(Doctor, TheReportHasNothingPrivate) {
  const Outcome outcome =
      shell("cd " + folder.path() + "; unshare --uts sh -c 'echo secret-host >/proc/sys/kernel/hostname; " +
            "USER=secret HOME=/secret exec " + recorder + " --doctor'");
  EXPECT_THAT(outcome.out, HasSubstr("Presets"));
  for (const std::string& text : {std::string("secret"), std::string("ffff"), folder.path()})
    EXPECT_THAT(outcome.out, Not(HasSubstr(text)));
}

}  // namespace
}  // namespace kreel::test
