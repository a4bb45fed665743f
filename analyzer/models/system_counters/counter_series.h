// Counters over time, in bounded memory: for tables, charts and looking for growth.
//
//   CounterCollector counters(replay, 500);
//   replay.run();
//   for (const CounterSeries* series : counters.series()) ...
#pragma once

#include "analyzer/models/system_counters/counter_reader.h"

namespace kreel::analyzer {

// The figures are exact, from every sample; only `points` is thinned.
struct CounterSeries {
  CounterInfo counter;
  uint64_t samples = 0;
  CounterPoint first, last;
  int64_t min = 0;
  int64_t max = 0;
  double sum = 0;

  // For a cumulative counter: how much it rose, over how long, and its highest rate between two samples.
  uint64_t increase = 0;
  Duration increase_over{};
  std::optional<double> peak_rate;

  // Evenly spaced samples, with the first and the last. Cumulative values fall where the counter restarted.
  std::vector<CounterPoint> points;

  double mean() const { return sum / static_cast<double>(samples); }
  int64_t change() const { return last.value - first.value; }
  // Per second.
  std::optional<double> mean_rate() const;
};

class CounterCollector {
 public:
  using Filter = std::function<bool(const CounterInfo&)>;

  // Subscribes to the replay, and collects the samples in its selected time, or within `margin` of it. Each
  // series keeps at most `most_points`, and fewer where the trace has thousands of counters; 0 keeps none.
  CounterCollector(Replay& replay, size_t most_points, Filter wanted = nullptr, Duration margin = {});

  // The series that have a sample, sorted by name. Valid until the replay moves on.
  std::vector<const CounterSeries*> series() const;
  // Drops all series. The next rates still count from the last samples before this call.
  void clear();
  bool has_overflowed() const { return reader_.has_overflowed(); }

 private:
  struct Slot {
    CounterSeries series;
    bool is_wanted = false;
    uint64_t stride = 1;  // samples from one point to the next
  };

  void add(const CounterReading& reading);
  void add_step(CounterSeries& series, const CounterReading& reading) const;
  void add_point(Slot& slot, CounterPoint point) const;

  TimeRange range_;
  Duration shortest_step_;
  size_t most_points_;
  Filter wanted_;
  std::vector<std::optional<Slot>> slots_;  // by CounterInfo::index
  CounterReader& reader_;
};

}  // namespace kreel::analyzer
