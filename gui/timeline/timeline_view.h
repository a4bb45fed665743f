// The timeline widget. It lays out the rows, and turns input into changes to the session.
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
  // These judge the threads by what they do in the time that is now in view.
  void order_by_activity();
  void toggle_hiding_inactive();
  bool hides_inactive() const { return list_.hides_inactive(); }
  // These act on the current row.
  void analyse_only_current();
  void toggle_pin_of_current();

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
  enum class Gesture : uint8_t { pan, select, overview, widen_labels };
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
  void fit_labels();
  void scroll_to(const timeline::Row& row);
  void scroll_to_first_thread();
  void reveal_focus();
  void show_path();
  const timeline::Row* current_row() const;
  void move_current(ptrdiff_t rows);
  void activate(const timeline::Row& row);
  // The selections that keep only this row's CPU, thread, process or cgroup, the narrowest first, each with
  // its name.
  std::vector<std::pair<std::string, Selection>> narrowings_of(const timeline::Row& row) const;
  void ask_for_detail(const Scene& scene);
  void drag_in_overview(const Scene& scene, int x);
  void click(const Scene& scene, QPoint point);

  Session& session_;
  timeline::RowList list_;
  std::vector<int> tops_{0};  // the top of each scrolling row, then the bottom of the last
  QLineEdit* filter_;
  QScrollBar* scroll_;
  int label_width_ = 0, widest_thread_ = 0;
  bool is_width_chosen_ = false;  // by the user
  std::string current_key_;
  std::optional<Drag> drag_;
  std::optional<TimeRange> selecting_;
  std::optional<QPoint> pointer_;
};

}  // namespace kreel::gui
