// `kreel lockup`, and `kreel irq-off`, which is a part of it.
#pragma once

#include "analyzer/analyses/common/analysis.h"
#include "analyzer/analyses/lockup/lockup_alerts.h"
#include "analyzer/replay/empty_selection.h"

namespace kreel::analyzer {

class LockupAnalysis final : public Analysis {
 public:
  explicit LockupAnalysis(LockupDetector::Watch watch) : watch_(watch) {}

  void declare(Options& options) override;
  void start(Replay& replay) override;
  Report report(Replay& replay) override;
  void next_interval() override { detector_->forget(); }
  bool announces() const override { return true; }
  void look_for_alerts(Replay& replay) override;

 private:
  void keep_selected(const Selection& selection, LockupResults& results) const;

  LockupDetector::Watch watch_;
  std::optional<Duration> than_;
  std::vector<LockupKind> kinds_;  // empty for all
  std::optional<LockupDetector> detector_;
  std::optional<CheckInput> evidence_;
  LockupAlerts alerts_;
};

}  // namespace kreel::analyzer
