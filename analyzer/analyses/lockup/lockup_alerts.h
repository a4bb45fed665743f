#pragma once

#include <map>

#include "analyzer/analyses/common/analysis.h"
#include "analyzer/analyses/lockup/lockup_detector.h"

namespace kreel::analyzer {

// Tells of each lockup when it first passes its threshold, each time that it has doubled, and when it ends.
class LockupAlerts {
 public:
  // What is new in `results` since the last call.
  std::vector<Alert> news(Replay& replay, const LockupResults& results, const LockupThresholds& thresholds);

 private:
  struct Told {
    Time start{};
    Time end{};
    bool is_over = true;
  };

  std::optional<Alert::Kind> notice(const Lockup& lockup);

  // The latest of each kind and CPU, or of each hung task.
  std::map<std::pair<LockupKind, int64_t>, Told> told_;
};

}  // namespace kreel::analyzer
