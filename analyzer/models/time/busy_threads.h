#pragma once

#include "analyzer/models/time/time_model.h"

namespace kreel::analyzer {

struct ThreadTime {
  const Account* account = nullptr;
  std::vector<TimePart> parts;
  double lost = 0;
  double running = 0;
};

// The selected threads that did something in the window, those that ran and lost most first. Idle threads
// would bury the answer, so they are only counted, unless the user has named no others.
struct BusyThreads {
  BusyThreads(TimeModel& model, TimeRange window);

  std::vector<ThreadTime> threads;
  size_t idle = 0;
  Warnings warnings;
};

// Throws MissingEvents unless the trace shows how threads wait.
void require_waits(const TimeModel& model);

}  // namespace kreel::analyzer
