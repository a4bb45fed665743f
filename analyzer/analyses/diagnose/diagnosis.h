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
};

struct Check {
  std::string name;  // "latency block"
  std::string what;
  bool ran = false;
  // If the check ran: its limits. If not: the command that records its events, or the error that stopped it.
  std::vector<std::string> notes;
  // Set if the check's events were recorded, but none occurred or matched. It says why, and `notes` is empty.
  std::string lack;
};

struct Diagnosis {
  std::vector<Fault> faults;  // the worst first
  std::vector<Check> checks;
};

}  // namespace kreel::analyzer
