#pragma once

#include <signal.h>

#include <chrono>
#include <string>
#include <vector>

#include "format/base/file.h"

namespace kreel::analyzer {

// ssh with pipes for its standard input and output. It ignores the signals that end a recording, which reach
// it too from a terminal: it must stay to carry the end of the trace.
class SshProcess {
 public:
  SshProcess(std::vector<std::string> command, const sigset_t& ignored, const sigset_t& mask);
  SshProcess(const SshProcess&) = delete;
  SshProcess& operator=(const SshProcess&) = delete;
  ~SshProcess();

  int output() const { return output_.get(); }
  // The remote recorder stops when its input ends, so it also stops when this program dies.
  void close_input() { input_.reset(); }
  // Its exit status, or 128 plus the signal. Nothing if it still runs after `patience`.
  std::optional<int> wait(std::chrono::milliseconds patience);

 private:
  pid_t pid_ = -1;
  UniqueFd input_;
  UniqueFd output_;
};

}  // namespace kreel::analyzer
