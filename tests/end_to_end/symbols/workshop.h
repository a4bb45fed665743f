// A folder in which a test builds the planted program, records it, and replays the trace.
#pragma once

#include <gmock/gmock.h>

#include "support/json.h"

namespace kreel::test {

using Names = std::vector<std::string>;

class Workshop : public testing::Test {
 protected:
  // Selects the planted program's marks, with their stacks.
  static constexpr const char* kMarks = "syscalls:sys_enter_lseek/fd==777777/stack/";

  void SetUp() override;

  // Runs a command line in the folder, and fails the test if it fails.
  Outcome sh(const std::string& command) const;
  // Builds bin/NAME with frame pointers, unless `flags` say otherwise.
  void build(const std::string& flags = "", const std::string& name = "planted") const;
  // Builds bin/crowd.
  void build_crowd() const;
  // Also bin/libplanted.so, which bin/planted then uses.
  void build_with_library(const std::string& flags = "") const;

  // Records marks into trace.kreel. `rest` is more options, then "--" and a command line.
  Outcome record(const std::string& rest) const;
  // The same in the background. Returns once it is recording.
  void start_recorder(const std::string& rest);
  Outcome stop_recorder();
  bool recorder_holds(const std::string& name) const;
  // For the planted program's steps "create NAME" and "await NAME".
  void await(const std::string& name) const;
  void create(const std::string& name) const { write_file(folder_ / name, ""); }

  // `kreel ARGUMENTS`, with an empty HOME and no other environment.
  Outcome replay(const std::string& arguments, const std::string& environment = "") const;
  // The stack of each event.
  std::vector<Names> stacks(const std::string& arguments = "trace.kreel",
                            const std::string& environment = "") const;
  // Deletes the binaries, and gives the stacks that the trace has by itself.
  std::vector<Names> stacks_without_binaries() const;

  TempDir folder_;
  std::optional<Process> recorder_;
};

// Matches a stack that has these frames next to each other.
MATCHER_P(HasFrames, frames, "has the frames " + testing::PrintToString(frames)) {
  return std::search(arg.begin(), arg.end(), frames.begin(), frames.end()) != arg.end();
}

inline const Names kMarkFrames{"planted_inner", "planted_outer", "main"};

}  // namespace kreel::test
