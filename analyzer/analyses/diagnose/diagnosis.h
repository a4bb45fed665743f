// The problems that the checks found in a trace. Its strings hold raw bytes from the trace, so each output
// format must escape them.
#pragma once

#include "analyzer/analyses/diagnose/wake_link.h"
#include "analyzer/results/report.h"

namespace kreel::analyzer {

// One fault, however many analyses saw it.
struct Fault {
  Finding cause;
  // For a stall: who woke the task, who woke that waker, and so on. The root cause is last.
  std::vector<WakeLink> wakers;
  // Findings that the cause probably explains, or that are another view of the same fault.
  std::vector<Finding> effects;
  // Other occurrences in the same function. `cause` is the worst occurrence.
  std::vector<TimeRange> repeats;
  // The arguments of kreel-record that would show more than this trace can. May be empty.
  std::vector<std::string> record;
  // In a recording of several files, the one that has it. Times in its texts count from that file's start.
  std::string file;
};

struct Check {
  std::string name;  // "latency block"
  std::string what;
  bool ran = false;
  // If it ran, what it could not see. If its events were not recorded, the command that records them.
  std::vector<std::string> notes;
  // Why it did not run although its events were recorded. It then has no notes.
  std::string lack;
};

struct Diagnosis {
  std::vector<Fault> faults;  // the worst first
  std::vector<Check> checks;
};

}  // namespace kreel::analyzer
