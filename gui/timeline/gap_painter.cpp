#include "gui/timeline/gap_painter.h"

namespace kreel::gui {

void paint_gaps(QPainter& painter, const timeline::Track& gaps, const timeline::Viewport& view,
                const QRect& box, const Theme& theme) {
  constexpr int kNarrowest = 2;
  const auto x_of = [&](Time time) {
    return box.left() + qRound(std::clamp<double>(view.x_of(time), 0, view.width));
  };
  const auto slices = gaps.slices(view.range, view.pixel());
  for (size_t i = 0; i < slices.size();) {
    const int left = std::min(x_of(slices[i].begin), box.right() + 1 - kNarrowest);
    int right = left + kNarrowest;
    for (; i < slices.size() && x_of(slices[i].begin) <= right; ++i)
      right = std::max(right, x_of(slices[i].end));
    const QRect area(left, box.top(), right - left, box.height());
    painter.fillRect(area, translucent(theme.hatch, area.width() < 6 ? 110 : 28));
    painter.fillRect(area, QBrush(translucent(theme.hatch, 190), Qt::BDiagPattern));
  }
}

}  // namespace kreel::gui
