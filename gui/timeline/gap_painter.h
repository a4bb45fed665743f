#pragma once

#include <QPainter>

#include "analyzer/timeline/track.h"
#include "analyzer/timeline/viewport.h"
#include "gui/look/analyzer_names.h"
#include "gui/look/theme.h"

namespace kreel::gui {

// Hatches where `gaps` has slices. `box` is as wide as the view.
void paint_gaps(QPainter& painter, const timeline::Track& gaps, const timeline::Viewport& view,
                const QRect& box, const Theme& theme);

}  // namespace kreel::gui
