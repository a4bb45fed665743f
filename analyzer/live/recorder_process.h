#pragma once

#include <sys/types.h>

#include <span>
#include <string>

#include "format/base/file.h"

namespace kreel::analyzer {

// What `kreel record` does: becomes kreel-record, or with --ssh runs it elsewhere and returns its status.
int become_recorder(std::span<const std::string> arguments);

// A recorder that writes its trace into a pipe. It shares our standard input and error with its command, and
// our process group, so a terminal's Ctrl-C reaches it. Should we be killed, its next flush fails and ends
// it.
class RecorderProcess {
 public:
  // `arguments` have "-o -". No other thread may be running.
  explicit RecorderProcess(std::span<const std::string> arguments);
  RecorderProcess(const RecorderProcess&) = delete;
  RecorderProcess& operator=(const RecorderProcess&) = delete;
  // Stops it, and waits until it has removed its probes and ended its command.
  ~RecorderProcess();

  // Names this process until the destructor.
  pid_t pid() const { return pid_; }
  // Waits for the first bytes. If none come the recorder has said why, and this throws an error of its kind.
  UniqueFd await_trace() const;
  void stop() const;
  // Its exit status, or 128 plus the signal. The trace must have been read to its end.
  int wait() const;

 private:
  pid_t pid_ = -1;
  UniqueFd trace_;
};

}  // namespace kreel::analyzer
