#pragma once

#include "gui/timeline/scene.h"

class QPainter;

namespace kreel::gui {

// The whole timeline: the overview, the ruler, the flags, the rows, and what is selected and picked.
void paint_scene(QPainter& painter, const Scene& scene);

}  // namespace kreel::gui
