#include "analyzer/analyses/diff/figures.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace kreel::analyzer {
namespace {

constexpr double kFewestSlices = 4;

double slices_with(const BySlice& base) {
  return static_cast<double>(std::ranges::count_if(base, [](double one) { return one > 0; }));
}

}  // namespace

std::string_view to_string(Subject subject) {
  constexpr std::array<std::string_view, kSubjects> kNames{"function", "time",       "disk",  "syscall",
                                                           "task",     "allocation", "event", "counter"};
  return kNames[raw(subject)];
}

std::string_view to_string(FigureUnit unit) {
  constexpr std::array<std::string_view, 6> kNames{"percent", "ns", "bytes/s", "1/s", "bytes", "count"};
  return kNames[raw(unit)];
}

double sum_of(const BySlice& slices) { return std::accumulate(slices.begin(), slices.end(), 0.0); }

void Figure::merge(const Figure& other) {
  unit = other.unit;
  for (size_t i = 0; i < kSlices; ++i) {
    amount[i] += other.amount[i];
    base[i] = std::max(base[i], other.base[i]);
  }
  variance += other.variance;
  bias += other.bias;
}

bool Figure::is_measured() const { return slices_with(base) >= kFewestSlices; }

double Figure::value() const { return sum_of(amount) / sum_of(base); }

double Figure::squared_error() const {
  const double ratio = value(), slices = slices_with(base);
  double squares = 0;
  for (size_t i = 0; i < kSlices; ++i) squares += std::pow(amount[i] - ratio * base[i], 2);
  return std::max(squares * slices / (slices - 1), variance) / std::pow(sum_of(base), 2);
}

}  // namespace kreel::analyzer
