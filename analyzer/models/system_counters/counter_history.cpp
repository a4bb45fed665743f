#include "analyzer/models/system_counters/counter_history.h"

#include "analyzer/results/time_ranges.h"

namespace kreel::analyzer {
namespace {

constexpr size_t kPointsInHistory = 16384;
// A cgroup is read at least about this often, but is stored only when it has changed.
constexpr Duration kLongestStep = std::chrono::seconds(15);

std::string_view name_of_series(const CounterSeries* series) { return series->counter.name; }

// The first point after `time`, but never the very first.
auto step_around(const CounterSeries& series, Time time) {
  return std::ranges::upper_bound(series.points.begin() + 1, series.points.end(), time, {},
                                  &CounterPoint::time);
}

}  // namespace

CounterHistory::CounterHistory(Replay& replay)
    : collector_(
          replay, kPointsInHistory, [](const CounterInfo& counter) { return counter.group != "slab"; },
          kLongestStep) {}

const CounterSeries* CounterHistory::find(std::string_view name) const {
  const auto found = std::ranges::lower_bound(series_, name, {}, name_of_series);
  return found != series_.end() && name_of_series(*found) == name ? *found : nullptr;
}

std::span<const CounterSeries* const> CounterHistory::with_prefix(std::string_view prefix) const {
  return std::ranges::equal_range(series_, prefix, {}, [&](const CounterSeries* series) {
    return name_of_series(series).substr(0, prefix.size());
  });
}

double CounterHistory::increase(std::string_view name, TimeRange range) const {
  const CounterSeries* series = find(name);
  return series != nullptr ? increase(*series, range) : 0;
}

double CounterHistory::increase(const CounterSeries& series, TimeRange range) {
  double sum = 0;
  for (auto point = step_around(series, range.begin);
       point != series.points.end() && point[-1].time < range.end; ++point) {
    TimeRange step{point[-1].time, point->time};
    if (!series.counter.cgroup().empty()) step.begin = std::max(step.begin, step.end - kLongestStep);
    if (point->value > point[-1].value && step.end > step.begin) {
      sum += static_cast<double>(point->value - point[-1].value) * nanoseconds_in(intersection(step, range)) /
             nanoseconds_in(step);
    }
  }
  return sum;
}

double CounterHistory::increase_before_samples(const CounterSeries& series, TimeRange range) {
  if (series.points.size() < 2) return 0;
  const CounterPoint &first = series.points[0], &second = series.points[1];
  if (first.value <= 0 || second.value <= first.value || second.time <= first.time) return 0;
  const double rate =
      static_cast<double>(second.value - first.value) / nanoseconds_in({first.time, second.time});
  const Duration lead = std::min(to_duration(static_cast<double>(first.value) / rate), kLongestStep);
  return rate * nanoseconds_in(intersection({first.time - lead, first.time}, range));
}

std::optional<int64_t> CounterHistory::level(std::string_view name, Time time) const {
  const CounterSeries* series = find(name);
  return series != nullptr ? std::optional(level(*series, time)) : std::nullopt;
}

int64_t CounterHistory::level(const CounterSeries& series, Time time) {
  return step_around(series, time)[-1].value;
}

std::vector<TimeRange> CounterHistory::stretches(const CounterSeries& series, TimeRange range,
                                                 const std::function<bool(TimeRange)>& holds) {
  std::vector<TimeRange> found;
  for (auto point = step_around(series, range.begin);
       point != series.points.end() && point[-1].time < range.end; ++point) {
    const TimeRange step{point[-1].time, point->time}, part = intersection(step, range);
    if (part.end <= part.begin || !holds(step)) continue;
    if (found.empty() || found.back().end < part.begin) found.push_back(part);
    found.back().end = part.end;
  }
  return found;
}

}  // namespace kreel::analyzer
