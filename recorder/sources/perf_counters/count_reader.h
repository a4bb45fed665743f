#pragma once

#include <memory>

#include "recorder/sources/perf_counters/count_set.h"
#include "recorder/threads/worker.h"

namespace kreel::recorder {

// The readings of every event, taken one after another.
struct CountRound {
  Time time{};  // when the last read returned
  std::vector<CountSet::Reading> readings;
};

// Reads counting events at a set rate, on a worker of its own. A read waits for the event's CPU, which may be
// locked up for good.
class CountReader {
 public:
  // While this many rounds have not been taken it reads nothing, and the next round covers that time too.
  static constexpr size_t kMostRounds = 4;

  CountReader(CountSet events, Duration interval);

  // Enables the events. Rounds then come a moment before each interval since `start` is over.
  void start(Time start);
  // Has one more round read at once. False if it did not come in time.
  bool read_now(Duration patience);
  // The rounds that are ready, in order. Any that comes later has a time after this call's beginning.
  std::vector<CountRound> take();

 private:
  struct Shared;
  std::shared_ptr<Shared> shared_;
  Duration interval_;
  Worker worker_;
};

}  // namespace kreel::recorder
