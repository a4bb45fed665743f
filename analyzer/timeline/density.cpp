#include "analyzer/timeline/density.h"

#include <numeric>

namespace kreel::analyzer::timeline {

Density::Density(TimeRange range)
    : range_(range),
      bins_per_ns_(kBins / static_cast<double>((range.end - range.begin).count())),
      counts_(kBins + 1) {}

void Density::add(Time first, Time last, uint64_t count) {
  const auto from = static_cast<size_t>(position(first));
  const auto to = std::max(from, static_cast<size_t>(position(last)));
  const double each = static_cast<double>(count) / static_cast<double>(to - from + 1);
  for (size_t bin = from; bin <= to; ++bin) counts_[bin + 1] += each;
}

void Density::finish() { std::partial_sum(counts_.begin(), counts_.end(), counts_.begin()); }

double Density::before(Time time) const {
  const double at = position(time);
  const auto bin = static_cast<size_t>(at);
  return counts_[bin] + (counts_[bin + 1] - counts_[bin]) * (at - static_cast<double>(bin));
}

Time Density::time_after(double events) const {
  if (events <= 0) return range_.begin;
  const auto above = std::ranges::upper_bound(counts_, events);
  if (above == counts_.end()) return range_.end;
  const double below = *(above - 1);
  const double at = static_cast<double>(above - counts_.begin() - 1) + (events - below) / (*above - below);
  return range_.begin + Duration{static_cast<int64_t>(at / bins_per_ns_)};
}

}  // namespace kreel::analyzer::timeline
