#pragma once

#include <signal.h>

#include <optional>
#include <string>
#include <vector>

#include "format/base/file.h"
#include "format/base/ids.h"

namespace kreel::recorder {

// The command to record: a child that waits, so that events can be tied to it before it runs.
class Command {
 public:
  Command(std::vector<std::string> arguments, const sigset_t& signal_mask, bool stdout_to_stderr);
  Command(const Command&) = delete;
  Command& operator=(const Command&) = delete;
  ~Command() { end(); }

  Pid pid() const { return Pid{pid_}; }
  // Returns once it has run exec. Throws if it could not.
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
