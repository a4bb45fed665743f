#pragma once

#include <string>

#include "analyzer/results/heat_map.h"
#include "format/model/gap.h"

namespace kreel::analyzer {

struct HeatMapLabels {
  std::string title;  // any bytes
  Time origin{};      // times are shown as counted from here
  bool of_durations = true;
  std::vector<TimeRange> gaps;  // shaded: values may be missing there

  // Call in time order. A gap that is too close to the previous one to draw separately is merged with it.
  void shade(const Gap& gap, const HeatMap& map);
};

// One <svg> element, without scripts or ids, so that it is a file by itself and several can share a page.
std::string draw_heat_map(const HeatMap& map, const HeatMapLabels& labels);

}  // namespace kreel::analyzer
