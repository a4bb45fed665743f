#pragma once

#include "gui/timeline/scene.h"

namespace kreel::gui {

// The tooltip for a point, without reading the trace. Its lines are not escaped. Empty if nothing is there.
std::string describe_point(const Scene& scene, QPoint point);

}  // namespace kreel::gui
