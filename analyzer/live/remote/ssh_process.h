#pragma once

#include <signal.h>

#include <chrono>
#include <string>
#include <vector>

#include "format/base/file.h"

namespace kreel::analyzer {

// Runs ssh with pipes for its standard input and output. A terminal also sends ssh the signals that stop a
// recording. ssh is made to ignore them, as it must keep running to deliver the end of the trace.
class SshProcess {
 public:
  SshProcess(std::vector<std::string> command, const sigset_t& ignored, const sigset_t& mask);
  SshProcess(const SshProcess&) = delete;
  SshProcess& operator=(const SshProcess&) = delete;
  ~SshProcess();

  int output() const { return output_.get(); }
  // The remote recorder stops when its input ends, so it also stops when this program dies.
  void close_input() { input_.reset(); }
  // Returns the exit status, or 128 plus the signal number. Returns nothing if ssh outlasts `timeout`.
  std::optional<int> wait(std::chrono::milliseconds timeout);

 private:
  pid_t pid_ = -1;
  UniqueFd input_;
  UniqueFd output_;
};

}  // namespace kreel::analyzer
