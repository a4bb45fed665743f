#include "perf_recording.h"

#include <unistd.h>

namespace kreel::test {

void PerfRecording::SetUp() {
  if (geteuid() != 0) GTEST_SKIP() << "recording tracepoints needs root";
  if (shell("perf --version").status != 0) GTEST_SKIP() << "perf is not installed";
}

Outcome PerfRecording::sh(const std::string& command) const {
  Outcome outcome = shell("set -e; cd " + folder.path() + "; export HOME=$PWD; " + command);
  EXPECT_EQ(outcome.status, 0) << command << "\n" << outcome.err;
  return outcome;
}

}  // namespace kreel::test
