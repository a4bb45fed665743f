#pragma once

#include "gui/timeline/scene.h"

class QPainter;

namespace kreel::gui {

// Paints each row's label and tracks, and hatches the gaps.
void paint_rows(QPainter& painter, const Scene& scene);

}  // namespace kreel::gui
