// Plots the growth of the picked leak, with the worst other leaks faintly behind it.
#pragma once

#include <QWidget>

#include "analyzer/models/heap/leaks.h"
#include "gui/look/analyzer_names.h"
#include "gui/session/session.h"

namespace kreel::gui {

class GrowthChart : public QWidget {
 public:
  explicit GrowthChart(const Session& session) : session_(session) { setMinimumWidth(200); }

  std::vector<Leak> leaks;
  TimeRange window;
  size_t picked = 0;

 private:
  void paintEvent(QPaintEvent* event) override;
  void paint_axes(QPainter& painter, const QRect& plot, uint64_t most) const;
  void paint_curves(QPainter& painter, const QRect& plot, uint64_t most) const;

  const Session& session_;
};

// Formats `amount` as bytes, or as a count of objects if the leak's size is unknown.
std::string amount_of(const Leak& leak, uint64_t amount);

}  // namespace kreel::gui
