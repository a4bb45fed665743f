// The main window: the timeline, the panels around it, the menus and the toolbar.
#pragma once

#include <QMainWindow>

#include "gui/session/session.h"

class QLabel;
class QLineEdit;
class QSettings;
class QStackedWidget;

namespace kreel::gui {

class FileActions;
class PanelDocks;
class TimelineView;

class MainWindow : public QMainWindow {
 public:
  // Stores its layout, palette and recent files in `settings`, which may be null. Both must outlive it.
  MainWindow(Session& session, QSettings* settings);
  ~MainWindow() override;

  // By one of PanelDocks::names(). Throws UsageError.
  void show_panel(const std::string& name);
  // Runs the event loop until all work is done and drawn.
  void settle();

 protected:
  void closeEvent(QCloseEvent* event) override;
  void dragEnterEvent(QDragEnterEvent* event) override;
  void dropEvent(QDropEvent* event) override;

 private:
  void add_centre();
  void add_view_menu(QToolBar& tools);
  void add_tracks_menu();
  void add_panels_menu();
  void add_go_menu();
  void add_selection_menu(QToolBar& tools);
  void add_help_menu();
  QAction* add_action(QMenu& menu, const QString& text, const QList<QKeySequence>& keys,
                      std::function<void()> act);
  void show_trace();
  void show_banner();
  void fit();
  void clear_one_thing();

  Session& session_;
  QSettings* settings_;
  std::unique_ptr<FileActions> files_;
  TimelineView* timeline_;
  QStackedWidget* pages_;
  QLabel* banner_;
  QLineEdit* search_ = nullptr;
  std::unique_ptr<PanelDocks> docks_;
  std::vector<QAction*> trace_actions_;  // those that need a trace
  bool has_shown_trace_ = false;
};

}  // namespace kreel::gui
