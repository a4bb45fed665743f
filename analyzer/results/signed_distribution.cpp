#include "analyzer/results/signed_distribution.h"

#include <cmath>

namespace kreel::analyzer {
namespace {

// The value of this rank, where the smallest has rank 1.
uint64_t value_at(const Distribution& values, uint64_t rank) {
  if (rank == 1) return values.min();
  return values.quantile((static_cast<double>(rank) - 0.5) / static_cast<double>(values.count()));
}

}  // namespace

Value to_value(WideInteger number, bool is_duration) {
  const bool fits = number > INT64_MIN && number <= INT64_MAX;
  return is_duration && fits ? Value(Duration{static_cast<int64_t>(number)}) : to_value(number);
}

WideInteger SignedDistribution::quantile(uint64_t thousandths) const {
  // In thousandths, so that rounding cannot move a rank.
  const auto rank = std::max<uint64_t>(1, (count() * thousandths + 999) / 1000);
  if (rank > below_.count()) return value_at(above_, rank - below_.count());
  return -WideInteger{value_at(below_, below_.count() + 1 - rank)};
}

// Combines each half's variance with the distance of its mean from the overall mean.
double SignedDistribution::deviation() const {
  if (below_.count() == 0) return above_.deviation();
  const double mean = static_cast<double>(sum_) / static_cast<double>(count());
  const auto squares = [&](const Distribution& half, double sign) {
    const double distance = sign * half.mean() - mean;
    return static_cast<double>(half.count()) * (half.deviation() * half.deviation() + distance * distance);
  };
  return std::sqrt((squares(below_, -1) + squares(above_, 1)) / static_cast<double>(count()));
}

Table SignedDistribution::negative_buckets(bool of_durations) const {
  const std::string unit = of_durations ? "_ns" : "";
  Table table{
      .columns = {{"low" + unit, "FROM", kKey}, {"high" + unit, "BELOW"}, {"count", "COUNT", kMeasure}}};
  for (const auto& [low, high, count] : below_.histogram().buckets) {
    table.rows.push_back(
        {to_value(1 - WideInteger{high}, of_durations), to_value(1 - WideInteger{low}, of_durations), count});
  }
  std::ranges::reverse(table.rows);
  return table;
}

void SignedDistribution::append_statistics(std::vector<Value>& row, bool of_durations) const {
  const auto add_fraction = [&](double value) {
    row.push_back(of_durations ? to_value(static_cast<WideInteger>(std::round(value)), true) : Value(value));
  };
  row.emplace_back(*this);
  row.emplace_back(count());
  row.push_back(to_value(sum_, of_durations));
  row.push_back(to_value(quantile(0), of_durations));
  add_fraction(static_cast<double>(sum_) / static_cast<double>(count()));
  add_fraction(deviation());
  for (const uint64_t thousandths : {500U, 950U, 990U, 999U, 1000U})
    row.push_back(to_value(quantile(thousandths), of_durations));
}

}  // namespace kreel::analyzer
