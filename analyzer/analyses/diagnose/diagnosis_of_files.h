#pragma once

#include <map>

#include "analyzer/analyses/diagnose/diagnosis.h"
#include "analyzer/replay/replay.h"

namespace kreel::analyzer {

// Diagnoses each file of a recording by itself. Some checks read a file's end, such as those for a frozen
// machine and for leaks, and pids and counters start again after a reboot.
class DiagnosisOfFiles {
 public:
  // `replay` reads several files. It is used for its selection and its progress.
  explicit DiagnosisOfFiles(const Replay& replay) : replay_(replay) {}

  // The faults that begin from `since` to Replay::observed_end(), with the recording's times.
  Diagnosis diagnosis(Time since);

 private:
  const Replay& replay_;
  std::map<Time, Diagnosis> done_;  // by the start of the file
};

}  // namespace kreel::analyzer
