#pragma once

#include <memory>
#include <vector>

#include "format/base/time.h"
#include "recorder/sources/system_counters/counter_source.h"
#include "recorder/threads/worker.h"

namespace kreel::recorder {

// Reads sources on a worker of its own. A read of /proc may never return, if a lock's holder is on a CPU that
// is locked up.
class CounterSampler {
 public:
  static constexpr double kUsualShare = 0.05;

  explicit CounterSampler(std::vector<CounterSource> sources);

  // Starts a round of reads, unless one is under way or its samples have not been taken. Without `all`, it
  // skips each source that would take more than `share` of a CPU at this rate.
  void ask(bool all = false, double share = kUsualShare);
  bool is_reading() const { return worker_.is_busy(); }
  // The samples that are ready, in order.
  std::vector<CounterSample> take();

 private:
  struct Shared;
  std::shared_ptr<Shared> shared_;
  Worker worker_;
};

}  // namespace kreel::recorder
