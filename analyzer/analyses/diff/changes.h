// Finds the figures that differ between two traces by more than their noise, and ranks them.
#pragma once

#include "analyzer/analyses/diff/figures.h"
#include "analyzer/results/finding.h"

namespace kreel::analyzer {

struct FigureChange {
  Subject subject{};
  std::string name;
  FigureUnit unit{};
  double before = 0;
  double after = 0;
  double error = 0;  // of the difference: about two standard deviations
  std::string detail;
  Severity severity = Severity::notice;
  double weight = 0;  // for a change in time: how much of one thread's time it is, in percent
};

struct NotCompared {
  Subject subject{};
  std::string reason;
};

struct Changes {
  std::vector<FigureChange> changes;  // the largest first
  std::vector<NotCompared> not_compared;
  size_t compared = 0;  // how many figures were
};

// A figure must also have changed by `least_percent`, or else by the usual amount for its subject.
Changes find_changes(const Measurements& before, const Measurements& after,
                     std::optional<double> least_percent);

}  // namespace kreel::analyzer
