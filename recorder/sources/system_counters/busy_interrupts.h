#pragma once

#include "recorder/sources/system_counters/counter_source.h"

namespace kreel::recorder {

// Gives "NAME.busiest_total" for each line of /proc/interrupts that has ever been frequent. In each interval
// it rises by the interrupts of the one CPU that took most, because a storm overwhelms one CPU.
class BusyInterrupts {
 public:
  explicit BusyInterrupts(std::string root) : root_(std::move(root)) {}
  void operator()(CounterValues& values);

 private:
  struct Line {
    std::vector<uint32_t> by_cpu;  // the kernel's counters wrap at 32 bits
    uint64_t busiest = 0;
    bool is_reported = false;
  };

  std::string root_;
  std::map<std::string, Line, std::less<>> lines_;
  size_t counts_ = 0;  // in all lines
  Time read_{};
};

}  // namespace kreel::recorder
