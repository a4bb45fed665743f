#pragma once

#include "gui/timeline/scene.h"

class QPainter;

namespace kreel::gui {

// Paints the whole timeline: the overview, ruler, flags, rows, selection and focus.
void paint_scene(QPainter& painter, const Scene& scene);

}  // namespace kreel::gui
