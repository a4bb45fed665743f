#pragma once

#include <functional>

#include "recorder/sources/events/event_plan.h"

namespace kreel::recorder {

// Plans and opens events as a recording would. Failures are the Errors that a recording would give.
class Trial {
 public:
  Trial(Tracefs& tracefs, const std::vector<std::string>& selectors, const EventOptions& options = {});

  // Opens every event without enabling it, for the calling thread or for all tasks.
  void open(bool for_all_tasks) const;
  // Records the first event for the calling thread, repeating `provoke` until a sample has come.
  void sample(const std::function<void()>& provoke) const;
  size_t event_count() const { return events_.size(); }

 private:
  Probes probes_;
  std::vector<PlannedEvent> events_;
};

}  // namespace kreel::recorder
