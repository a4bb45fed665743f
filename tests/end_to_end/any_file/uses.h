// Every command that reads a file, in each way that gives it another kind of output.
#pragma once

#include <gmock/gmock.h>

#include "support/process.h"

namespace kreel::test {

struct Use {
  std::string command;  // "kreel latency block"
  std::string trace;    // one that feeds it
  std::string words;    // for the shell: "{in}" is the input, and "{out}" the file to write

  bool writes_file() const { return words.find("{out}") != std::string::npos; }
  bool reads_trace() const { return command != "kreel import"; }
  bool has_window() const { return command == "kreel-gui"; }
  std::string line(const std::string& input, const std::string& output = "out") const;
};

// Takes the commands from `kreel --help`, and their outputs from each one's own help, so a new one is
// covered. Left out are those that read no file: record and ctl.
const std::vector<Use>& all_uses();

// Runs commands in an empty folder, which is their $TMPDIR too.
class InFolder : public testing::Test {
 protected:
  // A command that would never end is stopped, and fails.
  Outcome here(const std::string& command) const;
  // The names in the folder, hidden ones too, in order.
  std::vector<std::string> files() const;
  // What comes before a command to give it no more memory than this.
  static std::string within_mib(size_t mib);

  TempDir folder, home;
};

class UnderMemoryCap : public InFolder {
 protected:
  void SetUp() override;
};

// It ended with `status`, and said no more than one line, which has `words`.
void expect_one_line(const Outcome& outcome, int status, const std::string& words);

}  // namespace kreel::test
