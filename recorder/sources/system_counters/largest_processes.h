#pragma once

#include "recorder/sources/system_counters/counter_source.h"
#include "recorder/sources/system_counters/process_rota.h"

namespace kreel::recorder {

// Gives "PID.resident_bytes", "PID.anon_bytes" and "PID.threads" for the largest processes, which shows who
// grew before memory ran short.
class LargestProcesses {
 public:
  explicit LargestProcesses(std::string root) : rota_(std::move(root)) {}
  void operator()(CounterValues& values);

 private:
  ProcessRota rota_;
  std::vector<Pid> followed_;
};

}  // namespace kreel::recorder
