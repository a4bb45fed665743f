// Running programs from a test.
#pragma once

#include <sys/types.h>

#include <chrono>
#include <functional>
#include <string>
#include <vector>

#include "support/paths.h"

namespace kreel::test {

using Arguments = std::vector<std::string>;

struct Outcome {
  int status = 0;  // the exit status, or 128 plus the signal
  std::string out;
  std::string err;
};

// A program in the background, found on PATH, with no input. Killed if the test leaves it running.
class Process {
 public:
  explicit Process(const Arguments& arguments);
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;
  ~Process();

  pid_t pid() const { return pid_; }
  void signal(int number) const;
  // What it has printed so far.
  std::string out() const;
  std::string err() const;
  Outcome wait();

 private:
  TempDir output_;
  pid_t pid_ = -1;
};

Outcome run(const Arguments& arguments);
// Runs a bash command line with pipefail, and with kreel's programs and the workloads on PATH.
Outcome shell(const std::string& command);
Outcome kreel(Arguments arguments);
Outcome kreel_record(Arguments arguments);

// Whether a program of ours refused with this message. A test may skip for that, and never for any other
// failure.
bool is_refusal(const Outcome& outcome, std::string_view message);

// Polls until `condition` holds. False if it never did.
bool eventually(const std::function<bool()>& condition,
                std::chrono::seconds patience = std::chrono::seconds(60));

}  // namespace kreel::test
