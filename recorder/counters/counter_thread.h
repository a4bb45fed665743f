#pragma once

#include <memory>
#include <vector>

#include "format/base/time.h"
#include "recorder/counters/counter_source.h"

namespace kreel {

struct CounterSample {
  std::string group;
  Time time{};  // when the read returned
  CounterValues values;
};

// Reads sources on a thread of its own. A read of /proc may never return, when a lock's holder is on a locked
// CPU, so nothing here waits for one without a deadline, not even the destructor.
class CounterThread {
 public:
  explicit CounterThread(std::vector<CounterSource> sources);
  CounterThread(const CounterThread&) = delete;
  CounterThread& operator=(const CounterThread&) = delete;
  ~CounterThread();

  // Starts a round of reads, unless one is under way or its samples have not been taken. Without `all`, it
  // passes over sources that would take more than a twentieth of a CPU at this rate.
  void ask(bool all = false);
  bool is_reading() const;
  void wait(Time deadline) const;
  // The samples that are ready, in order.
  std::vector<CounterSample> take();

 private:
  struct Shared;
  std::shared_ptr<Shared> shared_;
};

}  // namespace kreel
