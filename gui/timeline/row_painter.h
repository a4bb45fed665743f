#pragma once

#include "gui/timeline/scene.h"

class QPainter;

namespace kreel::gui {

// Each row's label and tracks, with the gaps hatched.
void paint_rows(QPainter& painter, const Scene& scene);

// Hatches where `gaps` has slices. `box` is as wide as the view.
void paint_gaps(QPainter& painter, const timeline::Track& gaps, const timeline::Viewport& view,
                const QRect& box, const Theme& theme);

}  // namespace kreel::gui
