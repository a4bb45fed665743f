#pragma once

#include <sys/types.h>

#include <span>
#include <string>

#include "format/base/file.h"

namespace kreel::analyzer {

// Implements `kreel record`: execs kreel-record or, with --ssh, runs it remotely and returns its exit status.
int become_recorder(std::span<const std::string> arguments);

// A child recorder that writes its trace into a pipe. It and its command inherit our standard input and
// error. It is in our process group, so Ctrl-C in a terminal reaches it. If we are killed, its next flush
// fails and it exits.
class RecorderProcess {
 public:
  // `arguments` must make the recorder write to standard output. This forks, so no other thread may run.
  explicit RecorderProcess(std::span<const std::string> arguments);
  RecorderProcess(const RecorderProcess&) = delete;
  RecorderProcess& operator=(const RecorderProcess&) = delete;
  // Stops the recorder, and waits until it has removed its probes and ended its command.
  ~RecorderProcess();

  // The pid cannot be reused before the destructor, which reaps the child.
  pid_t pid() const { return pid_; }
  // Waits for the first bytes. If the recorder exits instead, throws UsageError or Error to match its status.
  UniqueFd await_trace() const;
  void stop() const;
  // Returns the exit status, or 128 plus the signal number. Read the trace to its end first.
  int wait() const;

 private:
  pid_t pid_ = -1;
  UniqueFd trace_;
};

}  // namespace kreel::analyzer
