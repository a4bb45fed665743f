#pragma once

#include "gui/timeline/scene.h"

class QPainter;

namespace kreel::gui {

// Each row's label and tracks, with the gaps hatched.
void paint_rows(QPainter& painter, const Scene& scene);

}  // namespace kreel::gui
