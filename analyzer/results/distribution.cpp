#include "analyzer/results/distribution.h"

#include <cmath>
#include <utility>

#include "analyzer/results/signed_distribution.h"

namespace kreel::analyzer {

void Distribution::add_slowly(uint64_t value) {
  constexpr size_t kFew = 256;
  if (counts_.empty() && few_.size() < kFew) return few_.push_back(value);
  switch_to_buckets();
  count_in_bucket({value, 1});
}

void Distribution::switch_to_buckets() {
  for (const uint64_t value : std::exchange(few_, {})) count_in_bucket({value, 1});
}

void Distribution::count_in_bucket(Weighted weighted) {
  const uint32_t bucket = Scale::bucket_of(weighted.value);
  const uint32_t begin = bucket - bucket % Scale::kSteps;
  if (counts_.empty()) first_bucket_ = begin;
  if (begin < first_bucket_) counts_.insert(counts_.begin(), std::exchange(first_bucket_, begin) - begin, 0);
  if (const size_t size = begin - first_bucket_ + Scale::kSteps; size > counts_.size()) {
    counts_.reserve(size);  // allocate no spare room: there may be one of these for every task
    counts_.resize(size);
  }
  uint32_t& count = counts_[bucket - first_bucket_];
  weighted.count += std::exchange(count, 0);
  if (weighted.count <= UINT32_MAX) {
    count = static_cast<uint32_t>(weighted.count);
  } else {
    overflow_.push_back(weighted);
  }
}

void Distribution::merge(const Distribution& other) {
  if (other.count_ == 0) return;
  if (count_ == 0) first_ = other.first_;
  const double shift = other.first_ - first_;
  squares_ += other.squares_ +
              static_cast<double>(other.count_) * shift * (2 * (other.mean() - other.first_) + shift);
  count_ += other.count_;
  sum_ += other.sum_;
  min_ = std::min(min_, other.min_);
  max_ = std::max(max_, other.max_);
  for (const uint64_t value : other.few_) add_slowly(value);
  if (other.counts_.empty()) return;
  switch_to_buckets();
  for (const Weighted& weighted : other.weighted_values()) count_in_bucket(weighted);
}

double Distribution::mean() const {
  return count_ > 0 ? static_cast<double>(sum_) / static_cast<double>(count_) : 0;
}

double Distribution::deviation() const {
  if (count_ == 0) return 0;
  const double offset = mean() - first_;
  return std::sqrt(std::max(0.0, squares_ / static_cast<double>(count_) - offset * offset));
}

std::vector<Distribution::Weighted> Distribution::weighted_values() const {
  std::vector<Weighted> values = overflow_;
  for (const uint64_t value : few_) values.push_back({value, 1});
  for (uint32_t index = 0; index < counts_.size(); ++index) {
    if (counts_[index] == 0) continue;
    const uint64_t low = Scale::low(first_bucket_ + index), high = Scale::low(first_bucket_ + index + 1);
    values.push_back({std::clamp(low + (high - low) / 2, min_, max_), counts_[index]});
  }
  std::ranges::sort(values, {}, &Weighted::value);
  return values;
}

uint64_t Distribution::quantile(double share) const {
  // Without the factor, rounding would put 0.95 of 20 values just above 19, and so at rank 20.
  const auto rank = static_cast<uint64_t>(std::ceil(share * static_cast<double>(count_) * (1 - 1e-12)));
  if (rank >= count_) return max_;
  uint64_t seen = 0;
  for (const auto& [value, count] : weighted_values()) {
    seen += count;
    if (seen >= rank) return value;
  }
  return max_;
}

Histogram Distribution::histogram(bool of_durations) const {
  using Octaves = LogScale<0>;
  Histogram histogram{.of_durations = of_durations};
  if (count_ == 0) return histogram;
  const uint32_t first = Octaves::bucket_of(min_);
  for (uint32_t octave = first; octave <= Octaves::bucket_of(max_); ++octave)
    histogram.buckets.push_back({Octaves::low(octave), Octaves::low(octave + 1)});
  for (const auto& [value, count] : weighted_values())
    histogram.buckets[Octaves::bucket_of(value) - first].count += count;
  return histogram;
}

std::vector<Column> statistics_columns(bool of_durations) {
  std::vector<Column> columns{{"sum", "SUM"},       {"min", "MIN"},    {"mean", "MEAN"},
                              {"stddev", "STDDEV"}, {"p50", "P50"},    {"p95", "P95"},
                              {"p99", "P99"},       {"p999", "P99.9"}, {"max", "MAX"}};
  for (Column& column : columns) column.key += of_durations ? "_ns" : "";
  columns.insert(columns.begin(), {{"", ""}, {"count", "COUNT"}});
  for (Column& column : columns) column.role = kMeasure;
  return columns;
}

void append_statistics(std::vector<Value>& row, const Distribution& values, bool of_durations) {
  const auto add = [&](uint64_t value) {
    const Duration duration{static_cast<int64_t>(std::min<uint64_t>(value, INT64_MAX))};
    row.push_back(of_durations ? Value(duration) : Value(value));
  };
  const auto add_fraction = [&](double value) {
    row.push_back(of_durations ? Value(Duration{std::llround(value)}) : Value(value));
  };
  row.emplace_back(SignedDistribution(values));
  row.emplace_back(values.count());
  add(values.sum());
  if (values.count() == 0) {
    // Zeros would claim that something took no time.
    constexpr size_t kColumnsAfterSum = 8;
    row.resize(row.size() + kColumnsAfterSum);
    return;
  }
  add(values.min());
  add_fraction(values.mean());
  add_fraction(values.deviation());
  for (const double share : {0.5, 0.95, 0.99, 0.999}) add(values.quantile(share));
  add(values.max());
}

void append_statistics(std::vector<Value>& row, const Distribution& values, const Distribution& picked) {
  constexpr size_t kCount = 1, kSum = 2;
  const size_t first = row.size();
  append_statistics(row, values);
  if (picked.count() == 0) return;
  Distribution all = values;
  all.merge(picked);
  std::vector<Value> of_all;
  append_statistics(of_all, all);
  for (const size_t column : {kCount, kSum, of_all.size() - 1}) row[first + column] = of_all[column];
}

}  // namespace kreel::analyzer
