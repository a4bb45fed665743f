// A heat map of latency over time, with a histogram of the same latency buckets beside it.
#pragma once

#include <QWidget>

#include "analyzer/results/heat_map.h"
#include "gui/look/analyzer_names.h"
#include "gui/session/session.h"

namespace kreel::gui {

class HeatChart : public QWidget {
 public:
  // The measurements that began in `range` and lasted at least `low` and less than `high`.
  struct Cell {
    TimeRange range;
    Duration low{}, high{};
    uint64_t count = 0;
  };

  explicit HeatChart(const Session& session);

  void show_map(const HeatMap& map);
  // The nearest non-empty cell, if one is close. A histogram bar counts as a cell that spans the whole map.
  std::optional<Cell> cell_at(QPoint point) const;

  std::function<void(const Cell&)> on_pick;

 protected:
  bool event(QEvent* event) override;
  void paintEvent(QPaintEvent* event) override;
  void mousePressEvent(QMouseEvent* event) override;

 private:
  QRect plot() const;
  QRect bars() const;
  TimeRange range() const;
  QRectF box_of(size_t column, uint32_t row) const;
  void paint_axes(QPainter& painter) const;

  const Session& session_;
  std::optional<HeatMap> map_;
  HeatMap::Extent extent_;
  std::vector<uint64_t> totals_;  // by row
};

}  // namespace kreel::gui
