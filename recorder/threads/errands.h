#pragma once

#include "recorder/threads/worker.h"

namespace kreel::recorder {

// Runs jobs that are nearly always quick but can hang forever, and waits a limited time for each. After a
// timeout the worker is abandoned and replaced, so a job must own all that it touches.
class Errands {
 public:
  // Returns whether the job finished in time. While four earlier jobs still hang, no new one is started.
  bool run(std::function<void()> job, Duration patience);

 private:
  std::optional<Worker> worker_;
  const std::shared_ptr<bool> jobs_ = std::make_shared<bool>();  // copied into each job, to count them
};

}  // namespace kreel::recorder
