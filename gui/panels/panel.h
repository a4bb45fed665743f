// The base class of the dockable panels. A panel does its work only while it is visible, and shows a message
// when it has no content.
#pragma once

#include <QWidget>

#include "gui/session/session.h"

class QHBoxLayout;
class QLabel;
class QStackedWidget;

namespace kreel::gui {

class Panel : public QWidget {
 public:
  // Needed because Qt's isVisible() is also true for a panel that is behind another tab.
  void set_shown(bool is_shown);
  // Gives the keyboard to the panel's main widget, as soon as that is on the screen.
  void take_keys();

 protected:
  // `title` also names its work in the status bar. A new trace or any of `changes` causes a refresh.
  Panel(Session& session, const QString& title, std::initializer_list<Change> changes);

  // Called only while a trace is open.
  virtual void refresh() = 0;
  void invalidate();
  // Within refresh(): whether this is the first refresh for the current trace.
  bool is_new_trace() const { return is_new_trace_; }

  // A row above the content, which stays when a message takes the content's place.
  QHBoxLayout& controls();
  // `main` is the widget that gets the keys: by default, the content itself.
  void set_content(QWidget* content, QWidget* main = nullptr);
  void show_content(const Warnings& warnings = {});
  void show_message(const QString& message, const Warnings& warnings = {});
  void run(Worker::Work work);
  bool is_running() const { return worker_.is_busy(); }

  Session& session_;
  bool warns_of_symbols_ = false;  // most panels leave that to the others

 private:
  void refresh_if_due();
  void show_warnings(Warnings own);

  Worker& worker_;
  QHBoxLayout* controls_;
  QStackedWidget* pages_;
  QLabel* message_;
  QLabel* warnings_;
  QWidget* main_ = nullptr;
  QWidget* keys_were_on_ = nullptr;  // while the panel waits to take them
  bool is_shown_ = false;
  bool is_stale_ = false;
  bool is_new_trace_ = false;
  bool has_failed_ = false;
};

// Each is defined in its own file, such as findings_panel.cpp.
Panel* make_findings_panel(Session& session);
Panel* make_details_panel(Session& session);
Panel* make_events_panel(Session& session);
Panel* make_flame_panel(Session& session);
Panel* make_latency_panel(Session& session);
Panel* make_leaks_panel(Session& session);
Panel* make_lockups_panel(Session& session);
Panel* make_info_panel(Session& session);
Panel* make_range_panel(Session& session);
Panel* make_sql_panel(Session& session);

}  // namespace kreel::gui
