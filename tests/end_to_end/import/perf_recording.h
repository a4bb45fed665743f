#pragma once

#include <gmock/gmock.h>

#include "support/json.h"

namespace kreel::test {

// A folder in which perf records. Skips without root or perf.
class PerfRecording : public testing::Test {
 protected:
  void SetUp() override;

  // Runs a command line in the folder, and fails the test if it fails.
  Outcome sh(const std::string& command) const;
  // `rest` is options, then "--" and a command line.
  void record(const std::string& rest) const { sh(kRecord + "-o perf.data " + rest); }

  // -N keeps perf from copying programs into the home folder.
  static inline const std::string kRecord = "perf record -q -N --no-bpf-event ";
  TempDir folder;
  const std::string data = folder / "perf.data";
};

}  // namespace kreel::test
