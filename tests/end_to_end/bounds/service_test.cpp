// The systemd unit, with its paths moved to the build and to a temporary folder.
#include <gmock/gmock.h>
#include <unistd.h>

#include <csignal>

#include "format/base/strings.h"
#include "support/json.h"

namespace kreel::test {
namespace {

class Service : public testing::Test {
 protected:
  void SetUp() override {
    unit = shell("sed 's|/usr/bin/kreel-record|" + program_path("kreel-record") +
                 "|; s|--output-dir [^ ]*|--output-dir " + (folder / "traces") + "|' " +
                 source_path("recorder/packaging/kreel-record.service"))
               .out;
  }

  std::string setting(const std::string& name) const {
    const size_t start = unit.find("\n" + name + "=") + name.size() + 2;
    return unit.substr(start, unit.find('\n', start) - start);
  }

  TempDir folder;
  std::string unit;
};

TEST_F(Service, SystemdFindsNothingWrongWithTheUnit) {
  if (shell("command -v systemd-analyze").status != 0) GTEST_SKIP() << "systemd is not installed";
  write_file(folder / "kreel-record.service", unit);
  const Outcome outcome = run({"systemd-analyze", "verify", "--man=no", folder / "kreel-record.service"});
  EXPECT_EQ(outcome.status, 0);
  EXPECT_THAT(outcome.err, testing::Not(testing::HasSubstr("kreel-record.service")));
}

// systemd counts every start against the limit, also those by hand.
TEST_F(Service, NoNumberOfRestartsLeavesItStopped) { EXPECT_EQ(setting("StartLimitIntervalSec"), "0"); }

TEST_F(Service, ItsCommandWritesAFileForEachStartAndKeepsThatOfACrash) {
  if (geteuid() != 0) GTEST_SKIP() << "recording needs root";
  const std::string ready = folder / "ready";
  for (const int signal : {SIGKILL, SIGTERM, SIGTERM, SIGTERM}) {
    unlink(ready.c_str());
    Process recorder(
        {"sh", "-c",
         "export " + setting("Environment") + "; exec " + setting("ExecStart") + " --ready-file " + ready});
    ASSERT_TRUE(eventually([&] { return access(ready.c_str(), F_OK) == 0; })) << recorder.err();
    recorder.signal(signal);
    EXPECT_EQ(recorder.wait().status, signal == SIGTERM ? 0 : 128 + SIGKILL);
  }
  const std::string listing = shell("ls " + (folder / "traces/*")).out;
  const std::vector<std::string_view> paths = split(trim(listing), '\n');
  ASSERT_EQ(paths.size(), 4U);
  for (const std::string_view path : paths) {
    const bool crashed = path == paths.front();
    EXPECT_EQ(path.ends_with(".unfinished.kreel"), crashed);
    EXPECT_EQ(kreel_json({"info", std::string(path)})["complete"], !crashed);
  }
}

}  // namespace
}  // namespace kreel::test
