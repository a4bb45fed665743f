#pragma once

#include "gui/timeline/scene.h"

namespace kreel::gui {

// What is at a point, from what is already in memory. Raw text, on several lines; empty if nothing is there.
std::string describe_point(const Scene& scene, QPoint point);

}  // namespace kreel::gui
