// Finds memory problems in the counters: memory that keeps growing, and out-of-memory kills.
#pragma once

#include "analyzer/analyses/diagnose/diagnosis.h"
#include "analyzer/analyses/memory/growth_finder.h"

namespace kreel::analyzer {

class MemoryTrends {
 public:
  // Subscribes to the counters.
  explicit MemoryTrends(Replay& replay) : finder_(replay) {}

  std::vector<Fault> faults() const;
  // Returns a note if there are too few samples to show steady growth.
  std::vector<std::string> limits() const;
  bool empty() const { return finder_.series().empty(); }
  void clear() { finder_.clear(); }

 private:
  GrowthFinder finder_;
};

}  // namespace kreel::analyzer
