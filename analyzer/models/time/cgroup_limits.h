// Finds the limit that holds back the tasks of a cgroup: its own, or that of a cgroup above it.
#pragma once

#include "analyzer/models/system_counters/counter_history.h"

namespace kreel::analyzer {

struct CgroupLimit {
  std::string path;
  std::string name;     // as people know the cgroup
  std::string setting;  // "memory.high"
  std::string value;    // "2.00 GiB"
};

class CgroupLimits {
 public:
  CgroupLimits(const Replay& replay, const CounterHistory& counters) : replay_(replay), counters_(counters) {}

  // Each gives nothing unless the limit was reached in that time.
  std::optional<CgroupLimit> cpu(const Task& task, TimeRange range) const;
  std::optional<CgroupLimit> memory(const Task& task, TimeRange range) const;
  std::optional<CgroupLimit> io(const Task& task, TimeRange range) const;
  // In nanoseconds, summed over the CPUs.
  double throttled_time(const Task& task, TimeRange range) const;
  // Whether any cgroup above the task has such counters, which is much quicker to find out.
  bool may_limit(const Task& task) const;

  std::string name_of(std::string_view path) const;

 private:
  double throttled_before_only_sample(const std::string& path, CounterPoint throttled, TimeRange range) const;
  std::pair<std::string, double> most_throttled(const Task& task, TimeRange range) const;
  std::string disk_name(std::string_view number) const;

  const Replay& replay_;
  const CounterHistory& counters_;
};

}  // namespace kreel::analyzer
