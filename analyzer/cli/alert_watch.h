#pragma once

#include "analyzer/cli/console.h"
#include "analyzer/live/snapshots.h"

namespace kreel::analyzer {

// Prints an analysis's alerts as they happen, and has snapshots saved of them.
class AlertWatch {
 public:
  // Before the analysis starts.
  AlertWatch(Analysis& analysis, Replay& replay, const SnapshotOptions& snapshots, ReportPrinter& printer);
  AlertWatch(const AlertWatch&) = delete;
  AlertWatch& operator=(const AlertWatch&) = delete;

  // As the replay goes on.
  void reach(Time time);
  // After the last report. False if a snapshot has failed.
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
  // After an outlier is printed, those of the next second are held back, and only their longest is printed.
  Time hold_until_{};
  std::optional<Alert> longest_held_;
  uint64_t held_ = 0;
};

}  // namespace kreel::analyzer
