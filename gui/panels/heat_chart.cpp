#include "gui/panels/heat_chart.h"

#include <QMouseEvent>
#include <QPainter>
#include <QToolTip>
#include <cmath>

#include "format/base/units.h"
#include "gui/look/plain_text.h"
#include "gui/timeline/gap_painter.h"

namespace kreel::gui {
namespace {

Duration floor_of(uint32_t row) {
  return Duration{static_cast<int64_t>(
      std::min<uint64_t>(HeatMap::Scale::low(row), static_cast<uint64_t>(to_ns(kEndOfTime) / 2)))};
}

// `count` as a fraction of `most` on a logarithmic scale, so that a count of 1 is still visible.
double log_share(uint64_t count, uint64_t most) {
  return std::log1p(static_cast<double>(count)) / std::log1p(static_cast<double>(most));
}

}  // namespace

HeatChart::HeatChart(const Session& session) : session_(session) {
  setObjectName("heat_map");
  setMinimumSize(260, 90);
}

void HeatChart::show_map(const HeatMap& map) {
  map_ = map;
  extent_ = map.extent();
  totals_.assign(extent_.end_row, 0);
  for (size_t column = 0; column < map.columns(); ++column) {
    for (uint32_t row = extent_.first_row; row < extent_.end_row; ++row)
      totals_[row] += map.count(column, row);
  }
  update();
}

QRect HeatChart::plot() const {
  return rect().adjusted(fontMetrics().horizontalAdvance("100 ms") + 16, 8, -width() / 5 - 8,
                         -fontMetrics().height() - 6);
}

QRect HeatChart::bars() const {
  return {QPoint(plot().right() + 8, plot().top()), QPoint(width() - 8, plot().bottom())};
}

TimeRange HeatChart::range() const {
  return {map_->begin(), map_->begin() + map_->column_width() * static_cast<int64_t>(map_->columns())};
}

QRectF HeatChart::box_of(size_t column, uint32_t row) const {
  const QRectF area = plot();
  const auto x_of = [&](size_t i) {
    return std::round(area.left() +
                      area.width() * static_cast<double>(i) / static_cast<double>(map_->columns()));
  };
  const auto y_of = [&](uint32_t i) {
    return std::round(area.bottom() -
                      area.height() * (i - extent_.first_row) / (extent_.end_row - extent_.first_row));
  };
  return {x_of(column), y_of(row + 1), std::max(x_of(column + 1) - x_of(column), 3.0),
          std::max(y_of(row) - y_of(row + 1), 3.0)};
}

void HeatChart::paint_axes(QPainter& painter) const {
  const Theme& theme = session_.theme();
  const QRect area = plot();
  const int line = fontMetrics().height();
  painter.setPen(theme.faint);
  // Label the powers of ten. If the rows span less than a factor of 100, also label 2 and 5 times each.
  const bool is_narrow = floor_of(extent_.end_row) < floor_of(extent_.first_row) * 100;
  double lowest_free = height();
  for (uint64_t power = 1; power < uint64_t{1} << 59; power *= 10) {
    for (const uint64_t value : {power, 2 * power, 5 * power}) {
      const uint32_t row = HeatMap::Scale::bucket_of(value);
      if (row < extent_.first_row || row >= extent_.end_row || (value != power && !is_narrow)) continue;
      const QRectF box = box_of(0, row);
      const double part = static_cast<double>(value - HeatMap::Scale::low(row)) /
                          static_cast<double>((floor_of(row + 1) - floor_of(row)).count());
      const double y = std::round(box.bottom() - part * box.height());
      if (y > lowest_free) continue;
      lowest_free = y - line;
      painter.fillRect(QRectF(area.left() - 3, y, width() - area.left() - 5, 1), theme.line);
      const QString label = to_qt(format_duration(Duration{static_cast<int64_t>(value)}))
                                .replace(".00 ", " ")
                                .replace(".0 ", " ");
      draw_fitted(painter, QRectF(0, y - line / 2.0, area.left() - 6, line), label, Qt::AlignRight);
    }
  }
  const timeline::Viewport view{range(), area.width()};
  for (const auto& tick :
       ruler_ticks(view, fontMetrics().averageCharWidth(), session_.origin(), session_.ruler_clock())) {
    const int x = area.left() + qRound(view.x_of(tick.time));
    painter.fillRect(x, area.bottom() + 1, 1, 5, theme.line);
    if (x + fontMetrics().horizontalAdvance(to_qt(tick.label)) < area.right())
      draw_fitted(painter, QRect(x + 3, area.bottom() + 3, width(), line), to_qt(tick.label));
  }
  painter.fillRect(area.left(), area.bottom() + 1, area.width(), 1, theme.line);
  draw_fitted(painter, QRect(bars().left(), area.bottom() + 3, bars().width() + 8, line), "count (log)");
}

void HeatChart::paintEvent(QPaintEvent* /*event*/) {
  const Theme& theme = session_.theme();
  QPainter painter(this);
  painter.fillRect(rect(), theme.base);
  if (!map_ || extent_.total == 0) return;
  paint_axes(painter);
  const uint64_t longest_bar = *std::ranges::max_element(totals_);
  for (uint32_t row = extent_.first_row; row < extent_.end_row; ++row) {
    for (size_t column = 0; column < map_->columns(); ++column) {
      if (const uint64_t count = map_->count(column, row))
        painter.fillRect(box_of(column, row), theme.heat(log_share(count, extent_.most)));
    }
    const QRectF box = box_of(0, row);
    painter.fillRect(
        QRectF(bars().left(), box.top(), log_share(totals_[row], longest_bar) * bars().width(), box.height()),
        theme.load);
  }
  paint_gaps(painter, session_.trace()->outline.gaps.anywhere(), {range(), plot().width()}, plot(), theme);
}

std::optional<HeatChart::Cell> HeatChart::cell_at(QPoint point) const {
  constexpr double kReach = 8;
  if (!map_) return std::nullopt;
  const bool is_bar = point.x() >= bars().left();
  std::optional<Cell> nearest;
  double least = kReach;
  for (uint32_t row = extent_.first_row; row < extent_.end_row; ++row) {
    for (size_t column = 0; column < (is_bar ? 1 : map_->columns()); ++column) {
      const uint64_t count = is_bar ? totals_[row] : map_->count(column, row);
      if (count == 0) continue;
      const QRectF box = box_of(column, row);
      const double distance =
          std::max(is_bar ? 0 : std::abs(point.x() - box.center().x()) - box.width() / 2,
                   std::max(std::abs(point.y() - box.center().y()) - box.height() / 2, 0.0));
      if (distance >= least) continue;
      least = distance;
      const Time begin = map_->begin() + map_->column_width() * static_cast<int64_t>(column);
      nearest = {is_bar ? range() : TimeRange{begin, begin + map_->column_width()}, floor_of(row),
                 floor_of(row + 1), count};
    }
  }
  return nearest;
}

bool HeatChart::event(QEvent* event) {
  if (event->type() != QEvent::ToolTip) return QWidget::event(event);
  const auto* help = static_cast<QHelpEvent*>(event);
  const auto cell = cell_at(help->pos());
  const std::string text = !cell ? ""
                                 : format_count(cell->count) + " took " + format_duration(cell->low) +
                                       " to " + format_duration(cell->high) + "\nClick to go to the longest";
  QToolTip::showText(help->globalPos(), as_tooltip(to_qt_lines(text)), this);
  return true;
}

void HeatChart::mousePressEvent(QMouseEvent* event) {
  if (const auto cell = cell_at(event->pos()); cell && event->button() == Qt::LeftButton) on_pick(*cell);
}

}  // namespace kreel::gui
