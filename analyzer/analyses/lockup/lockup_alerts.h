#pragma once

#include <map>

#include "analyzer/analyses/common/analysis.h"
#include "analyzer/analyses/lockup/lockup_detector.h"

namespace kreel::analyzer {

// Announces each lockup when it passes its threshold, whenever its duration has doubled, and when it ends.
class LockupAlerts {
 public:
  // Returns alerts for what has changed in `results` since the last call.
  std::vector<Alert> new_alerts(Replay& replay, const LockupResults& results,
                                const LockupThresholds& thresholds);

 private:
  struct Announced {
    Time start{};
    Time end{};
    bool is_over = true;
  };

  std::optional<Alert::Kind> track(const Lockup& lockup);

  // The last announcement for each kind and CPU, or for each hung task.
  std::map<std::pair<LockupKind, int64_t>, Announced> announced_;
};

}  // namespace kreel::analyzer
