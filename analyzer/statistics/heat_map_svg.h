#pragma once

#include <string>

#include "analyzer/statistics/heat_map.h"

namespace kreel {

struct HeatMapLabels {
  std::string title;  // any bytes
  Time origin{};      // times are shown as counted from here
  bool of_durations = true;
  std::vector<TimeRange> gaps;  // shaded: values may be missing there
};

// One <svg> element, without scripts or ids, so that it is a file by itself and several can share a page.
std::string draw_heat_map(const HeatMap& map, const HeatMapLabels& labels);

}  // namespace kreel
