#pragma once

#include <signal.h>

#include <optional>
#include <string>
#include <vector>

#include "format/base/file.h"
#include "format/base/ids.h"

namespace kreel::recorder {

// The command to record. The child is forked at once but waits to exec, so that events can be attached first.
class Command {
 public:
  Command(std::vector<std::string> arguments, const sigset_t& signal_mask, bool stdout_to_stderr);
  Command(const Command&) = delete;
  Command& operator=(const Command&) = delete;
  ~Command() { end(); }

  Pid pid() const { return Pid{pid_}; }
  // Lets the child exec, and returns once it has. Throws if exec fails.
  void release();
  bool has_exited();
  // Sends it SIGTERM if it still runs. Returns its exit status, or 0 if it ended because of that.
  int end();

 private:
  std::vector<std::string> arguments_;
  pid_t pid_ = -1;
  UniqueFd channel_;
  std::optional<int> status_;
};

}  // namespace kreel::recorder
