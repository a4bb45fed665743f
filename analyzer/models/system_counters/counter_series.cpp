#include "analyzer/models/system_counters/counter_series.h"

#include <algorithm>

#include "analyzer/results/time_ranges.h"

namespace kreel::analyzer {
namespace {

constexpr size_t kMostPointsInAll = size_t{8} << 20;

}  // namespace

std::optional<double> CounterSeries::mean_rate() const {
  if (increase_over <= Duration::zero()) return std::nullopt;
  return static_cast<double>(increase) / std::chrono::duration<double>(increase_over).count();
}

CounterCollector::CounterCollector(Replay& replay, size_t most_points, Filter wanted, Duration margin)
    : range_(widened(replay.selection().range, margin)),
      shortest_step_(counter_interval(replay.info()).value_or(Duration::zero()) / 2),
      most_points_(most_points),
      wanted_(std::move(wanted)),
      reader_(replay.model<CounterReader>()) {
  reader_.on_reading([this](const CounterReading& reading) { add(reading); });
}

void CounterCollector::add(const CounterReading& reading) {
  const auto& [counter, point, previous] = reading;
  if (!range_.contains(point.time)) return;
  if (counter.index >= slots_.size()) slots_.resize(counter.index + 1);
  std::optional<Slot>& slot = slots_[counter.index];
  if (!slot) slot = Slot{{counter}, !wanted_ || wanted_(counter)};
  if (!slot->is_wanted) return;

  CounterSeries& series = slot->series;
  if (series.samples == 0) {
    series.first = point;
    series.min = series.max = point.value;
  }
  series.last = point;
  series.min = std::min(series.min, point.value);
  series.max = std::max(series.max, point.value);
  series.sum += static_cast<double>(point.value);
  if (counter.is_cumulative && previous && range_.contains(previous->time)) add_step(series, reading);
  if (most_points_ > 0) add_point(*slot, point);
  ++series.samples;
}

void CounterCollector::add_step(CounterSeries& series, const CounterReading& reading) const {
  const Duration step = elapsed(reading.previous->time, reading.point.time);
  series.increase += static_cast<uint64_t>(reading.point.value - reading.previous->value);
  series.increase_over += std::min(step, kEndOfTime.time_since_epoch() - series.increase_over);
  // Skip very short steps, such as the one before a recording's last sample: their rate is mostly rounding.
  if (step >= shortest_step_) series.peak_rate = std::max(series.peak_rate, reading.rate());
  // Short steps still count in the mean, and the peak must not be below the mean.
  if (series.increase_over >= shortest_step_)
    series.peak_rate = std::max(series.peak_rate, series.mean_rate());
}

// The last point is always the latest sample, and stays only if it falls on the stride.
void CounterCollector::add_point(Slot& slot, CounterPoint point) const {
  std::vector<CounterPoint>& points = slot.series.points;
  const uint64_t number = slot.series.samples;
  if (number > 0 && (number - 1) % slot.stride != 0) points.pop_back();
  if (points.size() >= std::max<size_t>(2, std::min(most_points_, kMostPointsInAll / slots_.size()))) {
    const size_t kept = (points.size() + 1) / 2;
    for (size_t i = 0; i < kept; ++i) points[i] = points[2 * i];
    points.resize(kept);
    slot.stride *= 2;
  }
  points.push_back(point);
}

std::vector<const CounterSeries*> CounterCollector::series() const {
  std::vector<const CounterSeries*> all;
  for (const auto& slot : slots_) {
    if (slot && slot->series.samples > 0) all.push_back(&slot->series);
  }
  std::ranges::sort(all, {}, [](const CounterSeries* series) -> auto& { return series->counter.name; });
  return all;
}

void CounterCollector::clear() { slots_.clear(); }

}  // namespace kreel::analyzer
