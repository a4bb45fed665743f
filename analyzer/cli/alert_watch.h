#pragma once

#include "analyzer/cli/console.h"
#include "analyzer/live/snapshots.h"

namespace kreel::analyzer {

// Prints an analysis's alerts as they happen, and saves snapshots of them if asked to.
class AlertWatch {
 public:
  // Construct this before the analysis starts.
  AlertWatch(Analysis& analysis, Replay& replay, const SnapshotOptions& snapshots, ReportPrinter& printer);
  AlertWatch(const AlertWatch&) = delete;
  AlertWatch& operator=(const AlertWatch&) = delete;

  // Call regularly with the time that the replay has reached.
  void reach(Time time);
  // Call after the last report. Returns false if any snapshot failed.
  bool finish();

 private:
  void on_alert(const Alert& alert);
  void print_held();
  void print(const Alert& alert, std::string_view suffix = "");

  Analysis& analysis_;
  Replay& replay_;
  ReportPrinter& printer_;
  std::optional<Snapshots> snapshots_;
  Time next_look_{};
  // After an outlier is printed, further outliers are held back for 1 s. Only the longest is then printed.
  Time hold_until_{};
  std::optional<Alert> longest_held_;
  uint64_t held_ = 0;
};

}  // namespace kreel::analyzer
