// The timeline widget. It lays out the rows, and turns mouse input into changes to the session.
#pragma once

#include <QWidget>

#include "gui/timeline/scene.h"

class QLineEdit;
class QScrollBar;

namespace kreel::gui {

class TimelineView : public QWidget {
 public:
  explicit TimelineView(Session& session);

  // Needs an open trace.
  Scene scene() const;
  // Zooms around the pointer, or else the focus, or else the middle of the view.
  void zoom(double factor);

 protected:
  bool event(QEvent* event) override;
  void paintEvent(QPaintEvent* event) override;
  void resizeEvent(QResizeEvent* event) override;
  void wheelEvent(QWheelEvent* event) override;
  void keyPressEvent(QKeyEvent* event) override;
  void mousePressEvent(QMouseEvent* event) override;
  void mouseMoveEvent(QMouseEvent* event) override;
  void mouseReleaseEvent(QMouseEvent* event) override;
  void mouseDoubleClickEvent(QMouseEvent* event) override;
  void contextMenuEvent(QContextMenuEvent* event) override;

 private:
  enum class Gesture : uint8_t { pan, select, overview };
  struct Drag {
    Gesture gesture;
    QPoint start;
    TimeRange view;
    int scroll = 0;
    Time anchor{};
    bool has_moved = false;
  };

  void load_rows();
  void filter_rows();
  void measure_rows();
  void fit_scroll_bar();
  int height_of(const timeline::Row& row) const;
  void reveal_focus();
  void ask_for_detail(const Scene& scene);
  void drag_in_overview(const Scene& scene, int x);
  void click(const Scene& scene, QPoint point);

  Session& session_;
  timeline::RowList list_;
  std::vector<int> tops_{0};  // the top of each scrolling row, then the bottom of the last
  QLineEdit* filter_;
  QScrollBar* scroll_;
  std::optional<Drag> drag_;
  std::optional<TimeRange> selecting_;
  std::optional<QPoint> pointer_;
};

}  // namespace kreel::gui
