#include "gui/panels/growth_chart.h"

#include <QPainter>

#include "analyzer/analyses/leaks/leak_findings.h"
#include "format/base/units.h"
#include "gui/look/analyzer_names.h"
#include "gui/look/plain_text.h"

namespace kreel::gui {

std::string amount_of(const Leak& leak, uint64_t amount) {
  return leak.bytes > 0 ? format_size(amount) : format_count(amount, "object");
}

void GrowthChart::paintEvent(QPaintEvent* /*event*/) {
  QPainter painter(this);
  painter.fillRect(rect(), session_.theme().base);
  if (leaks.empty() || timeline::length(window) <= Duration{}) return;
  const int line = fontMetrics().height();
  const QRect plot = rect().adjusted(10, 2 * line + 10, -10, -line - 6);
  const uint64_t most = std::max<uint64_t>(leaks[picked].curve.back(), 1);
  paint_axes(painter, plot, most);
  paint_curves(painter, plot, most);
}

void GrowthChart::paint_axes(QPainter& painter, const QRect& plot, uint64_t most) const {
  const Theme& theme = session_.theme();
  const Leak& leak = leaks[picked];
  const int line = fontMetrics().height();
  painter.setPen(theme.text);
  draw_fitted(painter, QRect(10, 3, plot.width(), line), to_qt("Never freed, from " + leak_site(leak)));
  painter.setPen(theme.faint);
  draw_fitted(painter, QRect(10, plot.top() - line - 1, plot.width(), line), to_qt(amount_of(leak, most)));
  painter.fillRect(plot.left(), plot.top(), plot.width(), 1, theme.line);
  const timeline::Viewport view{window, std::max(plot.width(), 1)};
  for (const auto& tick :
       ruler_ticks(view, fontMetrics().averageCharWidth(), session_.origin(), session_.ruler_clock())) {
    const int x = plot.left() + qRound(view.x_of(tick.time));
    painter.fillRect(x, plot.top(), 1, plot.height() + 4, theme.line);
    draw_fitted(painter, QRect(x + 3, plot.bottom() + 3, width() - x - 3, line), to_qt(tick.label));
  }
}

void GrowthChart::paint_curves(QPainter& painter, const QRect& plot, uint64_t most) const {
  constexpr size_t kCurvesBehind = 6;
  const Theme& theme = session_.theme();
  const Leak& leak = leaks[picked];
  const auto curve_of = [&](const Leak& one) {
    QPolygonF points{QPointF(plot.bottomLeft())};
    for (size_t i = 0; i < one.curve.size(); ++i) {
      const double share = std::min(static_cast<double>(one.curve[i]) / static_cast<double>(most), 100.0);
      points << QPointF(plot.left() + plot.width() * static_cast<double>(i + 1) / Leak::kCurvePoints,
                        plot.bottom() - share * (plot.height() - 1));
    }
    return points;
  };
  painter.setRenderHint(QPainter::Antialiasing);
  painter.setClipRect(plot.adjusted(0, -1, 0, 1));
  painter.setPen(translucent(theme.faint, 130));
  for (size_t i = 0; i < std::min(leaks.size(), kCurvesBehind); ++i) painter.drawPolyline(curve_of(leaks[i]));
  painter.setPen(Qt::NoPen);
  painter.setBrush(translucent(theme.accent, 45));
  painter.drawPolygon(curve_of(leak) << QPointF(plot.right() + 1, plot.bottom()));
  painter.setPen(QPen(theme.accent, 2));
  painter.drawPolyline(curve_of(leak));
}

}  // namespace kreel::gui
