// Tells a slow disk from a busy one, whose requests also take long because they wait for each other.
#pragma once

#include "analyzer/results/distribution.h"

namespace kreel::analyzer {

class DiskHealth {
 public:
  // A read or write, in the order of completion.
  void add(Time issued, Time completed);
  std::optional<Finding> finding(const std::string& device) const;

 private:
  Distribution latencies_;
  // From the issue or from the previous completion, whichever is later: the time that was this request's own.
  Distribution own_times_;
  Time first_ = kEndOfTime;
  Time last_{};
  Duration longest_own_{};
  Time longest_own_end_{};
};

}  // namespace kreel::analyzer
