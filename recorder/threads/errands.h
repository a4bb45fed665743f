#pragma once

#include <functional>
#include <memory>

#include "format/base/time.h"

namespace kreel {

// Runs jobs that are nearly always quick but can hang for good, and waits only so long for each. A thread
// whose job is late is left behind, so a job must own all that it touches.
class Errands {
 public:
  Errands() = default;
  Errands(const Errands&) = delete;
  Errands& operator=(const Errands&) = delete;
  ~Errands() { dismiss(); }

  // Returns whether the job has finished. While a few threads hang, no more jobs are begun.
  bool run(std::function<void()> job, Duration patience);

 private:
  struct Runner;
  void dismiss();

  std::shared_ptr<Runner> runner_;
  const std::shared_ptr<bool> threads_ = std::make_shared<bool>();  // each holds a copy
};

}  // namespace kreel
