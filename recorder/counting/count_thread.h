#pragma once

#include <memory>

#include "recorder/counting/count_set.h"

namespace kreel {

// The readings of every event, taken one after another.
struct CountRound {
  Time time{};  // when the last read returned
  std::vector<CountSet::Reading> readings;
};

// Reads counting events at a set rate, on a thread of its own. A read waits for the event's CPU, which may be
// locked up for good, so nothing here waits for one without a deadline, not even the destructor.
class CountThread {
 public:
  // While this many rounds have not been taken it reads nothing, and the next round covers that time too.
  static constexpr size_t kMostRounds = 4;

  CountThread(CountSet events, Duration interval);
  CountThread(const CountThread&) = delete;
  CountThread& operator=(const CountThread&) = delete;
  ~CountThread();

  // Enables the events. Rounds then come a moment before each interval since `start` is over.
  void start(Time start);
  // Has one more round read at once. False if it did not come in time.
  bool read_now(Duration patience);
  // The rounds that are ready, in order. Any that comes later has a time after this call's beginning.
  std::vector<CountRound> take();

 private:
  struct Shared;
  std::shared_ptr<Shared> shared_;
};

}  // namespace kreel
