#pragma once

#include "analyzer/models/system_counters/counter_series.h"

namespace kreel::analyzer {

// Answers what a counter did in any stretch of the selected time. Between two samples it takes a counter to
// rise evenly.
class CounterHistory {
 public:
  // For Replay::model. It leaves out the slab caches.
  explicit CounterHistory(Replay& replay);

  // Call this before the rest, whenever the replay has moved on.
  void refresh() { series_ = collector_.series(); }
  bool empty() const { return series_.empty(); }
  const CounterSeries* find(std::string_view name) const;
  std::span<const CounterSeries* const> with_prefix(std::string_view prefix) const;

  // For a cumulative counter; 0 for an unknown one.
  double increase(std::string_view name, TimeRange range) const;
  static double increase(const CounterSeries& series, TimeRange range);
  // Estimates the increase in the part of `range` before the first sample. It assumes that the counter rose
  // as fast as it did between the first two samples.
  static double increase_before_samples(const CounterSeries& series, TimeRange range);
  // The value in the last sample by that time, or else in the first. Nothing for an unknown counter.
  std::optional<int64_t> level(std::string_view name, Time time) const;
  static int64_t level(const CounterSeries& series, Time time);

  // The parts of `range` in which `holds` is true from each sample of the series to the next.
  static std::vector<TimeRange> stretches(const CounterSeries& series, TimeRange range,
                                          const std::function<bool(TimeRange)>& holds);

 private:
  CounterCollector collector_;
  std::vector<const CounterSeries*> series_;
};

}  // namespace kreel::analyzer
