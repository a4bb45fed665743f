// The real window, worked with the mouse and the keys as a user would.
#pragma once

#include <gtest/gtest.h>

#include <QAbstractItemView>
#include <QSettings>

#include "gui/timeline/timeline_view.h"
#include "gui/window/main_window.h"
#include "support/paths.h"

namespace kreel::gui {

// A guest scenario's trace in testdata/, and a fact about what was planted in it.
std::string guest_trace(const std::string& scenario);
std::string planted(const std::string& scenario, const std::string& key);

class DrivenWindow : public testing::Test {
 protected:
  DrivenWindow();

  // Every step below waits for the work that it starts.
  void open(const std::string& path);
  void restart();
  void press(Qt::Key key, Qt::KeyboardModifiers modifiers = {});
  void type(const QString& text);
  void click(QWidget* widget, QPoint point);
  void click_row(const char* list, int row);
  void drag(QPoint from, QPoint to, Qt::KeyboardModifiers modifiers = {});
  void turn_wheel(QPoint point, int notches);
  // Answers the file dialog that is open.
  void choose_file(const std::string& path);

  template <typename Widget = QWidget>
  Widget* find(const char* name) const {
    auto* widget = dynamic_cast<Widget*>(window->findChild<QWidget*>(name));
    if (widget == nullptr) throw std::runtime_error(std::string("no widget is named ") + name);
    return widget;
  }
  TimelineView& timeline() const { return *find<TimelineView>("timeline"); }
  // In the row of this label, which must be on the screen; above the middle, where its spans are.
  QPoint point_on(const std::string& label, Time time) const;
  std::vector<std::string> row_labels() const;
  std::vector<std::string> column_of(const char* list, int column = 0) const;
  // Of all labels that can be seen, on a line each.
  std::string visible_text() const;
  // What hovering shows, as the user reads it.
  std::string tooltip_at(QWidget* widget, QPoint point);

  test::TempDir folder;
  QSettings settings;
  std::unique_ptr<Session> session;
  std::unique_ptr<MainWindow> window;
};

}  // namespace kreel::gui
