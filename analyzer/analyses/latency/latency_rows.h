// Statistics for each subject, and within it for each task, cgroup or CPU if the user asks.
#pragma once

#include <absl/container/flat_hash_map.h>

#include <tuple>

#include "analyzer/analyses/common/grouping.h"
#include "analyzer/analyses/latency/measurement.h"
#include "analyzer/results/distribution.h"

namespace kreel::analyzer {

struct LatencyRow {
  SubjectId subject{};
  std::pair<uint64_t, uint64_t> group;
  Task task;  // as last seen
  Cpu cpu = Cpu::none;
  Distribution durations;
  Distribution picked;  // of measurements that were recorded only because they were long
  std::vector<std::pair<int64_t, uint64_t>> errors;  // codes, with their counts
  uint64_t extra = 0;                                // a sum that the subclass keeps for row_cells()

  void add_error(int64_t code);
};

class LatencyRows {
 public:
  explicit LatencyRows(Grouping grouping = Grouping::none) : grouping_(grouping) {}

  // The reference is valid until the next call.
  LatencyRow& row_of(const Measurement& measurement) {
    const bool is_known = raw(measurement.subject) < rows_.size() && grouping_ == Grouping::none;
    return is_known ? rows_[raw(measurement.subject)] : find_or_add(measurement);
  }

  Grouping grouping() const { return grouping_; }
  // The rows that have measurements, with the largest total duration first.
  std::vector<const LatencyRow*> ranked() const;

 private:
  LatencyRow& find_or_add(const Measurement& measurement);
  std::pair<uint64_t, uint64_t> group_of(const Measurement& measurement) const;

  Grouping grouping_;
  std::vector<LatencyRow> rows_;  // indexed by SubjectId if there is no grouping
  using Key = std::tuple<SubjectId, uint64_t, uint64_t>;
  absl::flat_hash_map<Key, uint32_t> positions_;
  // A cache of row numbers, indexed by the low bits of the key, which avoids nearly all hash lookups. Its
  // size is a power of two, and grows with the number of rows.
  std::vector<uint32_t> recent_ = std::vector<uint32_t>(64);
};

}  // namespace kreel::analyzer
