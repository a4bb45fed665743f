#pragma once

#include "recorder/threads/worker.h"

namespace kreel::recorder {

// Runs jobs that are nearly always quick but can hang for good, and waits only so long for each. A worker whose
// job is late is left behind and replaced, so a job must own all that it touches.
class Errands {
 public:
  // Returns whether the job has finished. While a few jobs hang, no more are begun.
  bool run(std::function<void()> job, Duration patience);

 private:
  std::optional<Worker> worker_;
  const std::shared_ptr<bool> jobs_ = std::make_shared<bool>();  // each job holds a copy, which counts them
};

}  // namespace kreel::recorder
