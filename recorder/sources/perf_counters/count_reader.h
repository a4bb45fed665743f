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

// Reads counting events periodically, on a worker of its own. A read waits for the event's CPU, so it never
// returns if that CPU stays locked up.
class CountReader {
 public:
  // Periodic reads are skipped while this many rounds wait to be taken. The next round covers that time too.
  static constexpr size_t kMostRounds = 4;

  CountReader(CountSet events, Duration interval);

  // Enables the events. A round is then read shortly before the end of each interval, counted from `start`.
  void start(Time start);
  // Reads one more round now. False if that takes longer than `patience`, or if counting has failed.
  bool read_now(Duration patience);
  // The rounds that are ready, in order. All later rounds have times after the start of this call.
  std::vector<CountRound> take();

 private:
  struct Shared;
  std::shared_ptr<Shared> shared_;
  Duration interval_;
  Worker worker_;
};

}  // namespace kreel::recorder
