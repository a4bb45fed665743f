#include "analyzer/analyses/latency/latency_rows.h"

#include <bit>

#include "format/base/saturating.h"
#include "format/model/cgroup.h"

namespace kreel::analyzer {

void LatencyRow::add_error(int64_t code) {
  auto found = std::ranges::find(errors, code, &std::pair<int64_t, uint64_t>::first);
  if (found == errors.end()) found = errors.insert(found, {code, 0});
  ++found->second;
}

std::pair<uint64_t, uint64_t> LatencyRows::group_of(const Measurement& measurement) const {
  const Task& task = measurement.start.task;
  if (grouping_ == Grouping::cpu) return {raw(measurement.end_cpu), 0};
  if (grouping_ == Grouping::cgroup) return {task.cgroup != nullptr ? task.cgroup->key() : 0, 0};
  if (grouping_ == Grouping::comm) {
    const auto words = std::bit_cast<std::array<uint64_t, 2>>(task.comm);
    return {words[0], words[1]};
  }
  if (measurement.serial != TaskSerial::idle) return {raw(measurement.serial), UINT64_MAX};
  return {raw(task.tid), to_ns(task.birth)};
}

LatencyRow& LatencyRows::find_or_add(const Measurement& measurement) {
  if (grouping_ == Grouping::none) {
    while (rows_.size() <= raw(measurement.subject))
      rows_.push_back({SubjectId{static_cast<uint32_t>(rows_.size())}});
    return rows_.back();
  }
  const auto group = group_of(measurement);
  if (2 * rows_.size() > recent_.size()) recent_.resize(2 * recent_.size());
  uint32_t& recent = recent_[(group.first + uint64_t{61} * raw(measurement.subject)) & (recent_.size() - 1)];
  if (recent >= rows_.size() || rows_[recent].group != group ||
      rows_[recent].subject != measurement.subject) {
    const auto [position, is_new] = positions_.try_emplace(
        Key{measurement.subject, group.first, group.second}, static_cast<uint32_t>(rows_.size()));
    if (is_new) rows_.push_back({.subject = measurement.subject, .group = group, .cpu = measurement.end_cpu});
    recent = position->second;
  }
  LatencyRow& row = rows_[recent];
  row.task = measurement.start.task;
  return row;
}

std::vector<const LatencyRow*> LatencyRows::ranked() const {
  std::vector<const LatencyRow*> ranked;
  for (const LatencyRow& row : rows_) {
    if (row.durations.count() + row.picked.count() > 0) ranked.push_back(&row);
  }
  std::ranges::stable_sort(ranked, std::greater{}, [](const LatencyRow* row) {
    return saturating_sum(row->durations.sum(), row->picked.sum());
  });
  return ranked;
}

}  // namespace kreel::analyzer
