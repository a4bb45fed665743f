#include "analyzer/results/profile.h"

#include <algorithm>
#include <array>

#include "format/base/units.h"

namespace kreel::analyzer {

std::string_view to_string(WeightUnit unit) {
  constexpr std::array<std::string_view, 6> kNames{"samples", "events", "objects", "count", "bytes", "ns"};
  return kNames[raw(unit)];
}

std::string Profile::describe(uint64_t weight) const {
  constexpr double kLongest = 9e18;
  const auto as_time = [&](double each) {
    return format_duration(
        Duration{static_cast<int64_t>(std::min(static_cast<double>(weight) * each, kLongest))});
  };
  switch (unit) {
    case WeightUnit::samples:
      return format_count(weight, "sample") +
             (sample_period ? ", " + as_time(static_cast<double>(sample_period->count())) : "");
    case WeightUnit::events:
      return format_count(weight, "event");
    case WeightUnit::objects:
      return format_count(weight, "object");
    case WeightUnit::bytes:
      return format_size(weight);
    case WeightUnit::nanoseconds:
      return as_time(1);
    case WeightUnit::count:
      break;
  }
  return format_count(weight) + (counted.empty() ? "" : " " + counted);
}

double Profile::percent(uint64_t weight) const {
  return weight == 0 ? 0 : 100 * static_cast<double>(weight) / static_cast<double>(tree.total());
}

}  // namespace kreel::analyzer
