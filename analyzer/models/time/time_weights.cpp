#include "analyzer/models/time/time_weights.h"

namespace kreel::analyzer {

TimeWeights::TimeWeights(const std::vector<Piece>& pieces) {
  constexpr double kRounding = 1e-9;
  std::vector<std::pair<Time, double>> changes;
  for (const auto& [range, weight] : pieces) {
    if (range.end <= range.begin) continue;
    changes.emplace_back(range.begin, weight);
    changes.emplace_back(range.end, -weight);
  }
  std::ranges::sort(changes);
  double weight = 0, sum = 0;
  for (size_t i = 0; i + 1 < changes.size(); ++i) {
    weight += changes[i].second;
    const TimeRange range{changes[i].first, changes[i + 1].first};
    if (range.end == range.begin || weight < kRounding) continue;
    pieces_.push_back({range, std::min(weight, 1.0)});
    before_.push_back(sum);
    sum += pieces_.back().weight * nanoseconds_in(range);
  }
}

TimeRange TimeWeights::extent() const {
  return pieces_.empty() ? TimeRange{Time{}, Time{}} : hull(pieces_.front().range, pieces_.back().range);
}

double TimeWeights::until(Time time) const {
  const auto next =
      std::ranges::upper_bound(pieces_, time, {}, [](const Piece& piece) { return piece.range.begin; });
  if (next == pieces_.begin()) return 0;
  const auto index = static_cast<size_t>(next - pieces_.begin() - 1);
  const auto& [range, weight] = pieces_[index];
  return before_[index] + weight * nanoseconds_in({range.begin, std::min(time, range.end)});
}

// A stretch grows while its surplus over `least` does. It is given up once that has fallen to zero, or has
// fallen from its peak by as much as the longest pause would take.
std::vector<TimeRange> TimeWeights::dense_stretches(double least, Duration longest_pause) const {
  const double most_decline = least * static_cast<double>(longest_pause.count());
  std::vector<TimeRange> found;
  double surplus = 0, peak = 0;
  Time reached{};
  for (const auto& [range, weight] : pieces_) {
    surplus -= least * nanoseconds_in({reached, range.begin});
    reached = range.end;
    if (surplus <= 0 || surplus < peak - most_decline) {
      surplus = peak = 0;
      if (weight <= least) continue;
      found.push_back(range);
    }
    surplus += (weight - least) * nanoseconds_in(range);
    if (surplus > peak) found.back().end = range.end;
    peak = std::max(peak, surplus);
  }
  return found;
}

}  // namespace kreel::analyzer
