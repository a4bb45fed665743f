// Tells a slow disk from a busy one, whose requests also take long because they wait for each other.
#pragma once

#include "analyzer/results/distribution.h"

namespace kreel::analyzer {

class DiskHealth {
 public:
  // Call this for each read or write, in order of completion.
  void add(Time issued, Time completed);
  std::optional<Finding> finding(const std::string& device) const;

 private:
  Distribution latencies_;
  // Each request's time in service, counted from its issue or the previous completion, whichever is later.
  Distribution service_times_;
  Time first_ = kEndOfTime;
  Time last_{};
  Duration longest_service_{};
  Time longest_service_end_{};
};

}  // namespace kreel::analyzer
