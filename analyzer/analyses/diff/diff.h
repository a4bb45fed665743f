// Compares two traces, or two ranges of one.
//
//   DiffOptions options;  // declare and parse them
//   const Diff diff = options.compare(before, after);
//   print(to_text(diff.report()));
#pragma once

#include "analyzer/analyses/diff/changes.h"
#include "analyzer/replay/replay.h"
#include "analyzer/results/report.h"

namespace kreel::analyzer {

struct Diff {
  Measurements before, after;
  Changes changes;

  Report report() const;
  // The CPU profile of `after`, with what each stack took before. Throws Error if either has no CPU samples.
  Profile profile() const;
};

class DiffOptions {
 public:
  void declare(Options& options);
  // Both are files. Without `after`, it compares two ranges of `before`. `poll` is called now and then on the
  // caller's thread, and may throw to stop.
  Diff compare(
      const TraceReader& before, const TraceReader* after, const std::function<void()>& poll = [] {}) const;

 private:
  Selection select(const std::optional<std::string>& range, TraceReader& trace) const;

  std::optional<std::string> before_, after_;
  std::optional<double> least_percent_;
  SelectionOptions selection_;
  SymbolOptions symbols_;
};

}  // namespace kreel::analyzer
