// What is wrong in a trace, according to every analysis that it can feed. Text in it is the trace's raw
// bytes: each output makes it safe in its own way.
#pragma once

#include "analyzer/analyses/diagnose/wake_link.h"
#include "analyzer/results/report.h"

namespace kreel::analyzer {

// One fault, however many analyses saw it.
struct Fault {
  Finding cause;
  // For a stall: who woke the task, who had woken that one, and so on. The root is last.
  std::vector<WakeLink> wakers;
  // Findings that the cause probably explains, or that show it from another side.
  std::vector<Finding> effects;
  // Further times that it happened in the same function. `cause` is the worst.
  std::vector<TimeRange> repeats;
  // The arguments of kreel-record that would show more than this trace can. May be empty.
  std::vector<std::string> record;
};

struct Check {
  std::string name;  // "latency block"
  std::string what;
  bool ran = false;
  // If it ran, what it could not see. If not, the command that would record for it, or else why it could not
  // run.
  std::vector<std::string> notes;
  // Set if it did not run only because its events, though recorded, were not there. It then has no notes.
  std::string lack;
};

struct Diagnosis {
  std::vector<Fault> faults;  // the worst first
  std::vector<Check> checks;
};

}  // namespace kreel::analyzer
