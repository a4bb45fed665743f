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
  // Types into the dialog that asks for a text.
  void answer_dialog(const QString& text);
  // Presses this button of the next message box, whose own event loop keeps the test from doing so.
  void answer_question_later(const QString& button);
  void click_dock_tab(const QString& title);
  void click_menu(const QString& menu, const QString& item);
  // Presses Down in the list that has the keys, until its current row contains the text.
  void go_down_to(const char* list, const std::string& text);
  // There is no window manager to give the keys back after a dialog.
  void reactivate();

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
  // The first row whose first column contains the text.
  int row_with(const char* list, const std::string& text) const;
  // Of the Details panel.
  std::string title() const;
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
