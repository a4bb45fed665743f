// Records into a pipe, and keeps a copy, so that every answer can be checked against the one from the file.
#pragma once

#include <gmock/gmock.h>
#include <unistd.h>

#include <map>
#include <sstream>

#include "support/json.h"

namespace kreel::test {

class Piped : public testing::Test {
 protected:
  void SetUp() override {
    if (geteuid() != 0) GTEST_SKIP() << "recording tracepoints needs root";
  }

  // Both are shell words. Expects the same report from the pipe and from the file, and returns it.
  Json record_and_analyse(const std::string& recording, const std::string& workload,
                          const std::string& analysis) {
    const Outcome live = shell("kreel-record -o - " + recording + " -- sh -c 'exec " + workload + " >" +
                               folder / "truth" + "' | tee " + trace + " | kreel " + analysis + " --json -");
    if (live.status != 0) throw std::runtime_error(live.err);
    const Json report = Json::parse(shell("kreel " + analysis + " --json " + trace).out);
    EXPECT_EQ(Json::diff(report, Json::parse(live.out)), Json::array());
    std::istringstream lines(read_file(folder / "truth"));
    for (std::string key, value; std::getline(lines, key, '=') && std::getline(lines, value);)
      truth[key] = std::stoll(value);
    return report;
  }

  TempDir folder;
  const std::string trace = folder / "trace.kreel";
  std::map<std::string, int64_t> truth;  // what the workload printed
};

}  // namespace kreel::test
