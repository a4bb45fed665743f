#include "analyzer/cli/alert_watch.h"

#include <fmt/core.h>

#include "format/base/units.h"

namespace kreel::analyzer {

using namespace std::chrono_literals;

AlertWatch::AlertWatch(Analysis& analysis, Replay& replay, const SnapshotOptions& snapshots,
                       ReportPrinter& printer)
    : analysis_(analysis), replay_(replay), printer_(printer) {
  analysis.on_alert([this](const Alert& alert) { on_alert(alert); });
  if (!snapshots.is_on) return;
  snapshots_.emplace(snapshots, replay.trace(), [&printer](const std::string& text) { printer.say(text); });
}

void AlertWatch::on_alert(const Alert& alert) {
  if (snapshots_) snapshots_->add(alert);
  if (alert.kind != Alert::Kind::outlier) return print(alert);
  if (!longest_held_ || alert.end - alert.start > longest_held_->end - longest_held_->start)
    longest_held_ = alert;
  ++held_;
  if (alert.end >= hold_until_) print_held();
}

void AlertWatch::print_held() {
  if (!longest_held_) return;
  print(*longest_held_, held_ > 1 ? fmt::format("; and {} more", format_count(held_ - 1)) : "");
  hold_until_ = std::max(replay_.observed_end(), longest_held_->end) + 1s;
  longest_held_.reset();
  held_ = 0;
}

void AlertWatch::print(const Alert& alert, std::string_view suffix) {
  printer_.say(fmt::format("{} at {} s: {}{}", alert.kind == Alert::Kind::outlier ? "outlier" : "warning",
                           format_seconds(elapsed(replay_.origin(), alert.start)), alert.summary, suffix));
}

void AlertWatch::reach(Time time) {
  if (time < next_look_) return;
  next_look_ = time + 100ms;
  analysis_.look_for_alerts(replay_);
  if (time >= hold_until_) print_held();
  if (snapshots_) snapshots_->reach(time);
}

bool AlertWatch::finish() {
  print_held();
  return !snapshots_ || snapshots_->finish();
}

}  // namespace kreel::analyzer
