#include "analyzer/analyses/memory/steady_rise.h"

#include <algorithm>

#include "analyzer/results/time_ranges.h"

namespace kreel::analyzer {
namespace {

// Over few points, the ups and downs between neighbouring samples do not hide a slow rise.
std::vector<CounterPoint> thinned(std::span<const CounterPoint> all) {
  constexpr size_t kSteps = 48;
  const size_t steps = std::min(kSteps, all.size() - 1);
  std::vector<CounterPoint> points;
  for (size_t i = 0; i <= steps; ++i) points.push_back(all[i * (all.size() - 1) / steps]);
  return points;
}

std::optional<SteadyRise> rise_of(const std::vector<CounterPoint>& points) {
  SteadyRise rise{.from = points.front().value, .to = points.back().value};
  const int64_t growth = rise.amount(), least = growth / static_cast<int64_t>(4 * points.size());
  if (growth <= 0) return std::nullopt;
  size_t steps = 0;
  double falls = 0;
  for (size_t i = 1; i < points.size(); ++i) {
    const int64_t step = points[i].value - points[i - 1].value;
    if (step > growth / 2) return std::nullopt;
    if (step < 0) falls -= static_cast<double>(step);
    if (step <= least) continue;
    if (steps++ == 0) rise.time.begin = points[i - 1].time;
    rise.time.end = points[i].time;
  }
  const Time end = points.back().time;
  if (steps < SteadyRise::kFewestSteps || falls > static_cast<double>(growth) / 4 ||
      rise.time.begin >= rise.time.end || elapsed(rise.time.end, end) > length_of(rise.time) / 2) {
    return std::nullopt;
  }
  const CounterPoint late =
      std::ranges::upper_bound(points, end - (end - rise.time.begin) / 3, {}, &CounterPoint::time)[-1];
  rise.is_slowing = static_cast<double>(rise.to - late.value) <
                    rise.per_second() / 2 * std::chrono::duration<double>(end - late.time).count();
  return rise;
}

}  // namespace

std::optional<SteadyRise> find_steady_rise(const CounterSeries& series) {
  constexpr Duration kShortestPart = std::chrono::minutes(1);
  const std::span<const CounterPoint> all = series.points;
  for (size_t count = all.size(); count > SteadyRise::kFewestSteps; count /= 2) {
    auto rise = rise_of(thinned(all.last(count)));
    if (!rise) continue;
    // Thinning blurs the start, so look again from there.
    const std::span<const CounterPoint> since(
        std::ranges::lower_bound(all, rise->time.begin, {}, &CounterPoint::time), all.end());
    if (const auto closer = rise_of(thinned(since))) rise->time = closer->time;
    if (count == all.size()) return rise;
    const int64_t earlier = std::ranges::max(all.first(all.size() - count), {}, &CounterPoint::value).value;
    if (length_of(rise->time) >= kShortestPart && rise->to - earlier >= rise->amount() / 2) return rise;
  }
  return std::nullopt;
}

}  // namespace kreel::analyzer
