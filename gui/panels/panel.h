// What the dockable panels share. A panel works only while it can be seen, and says why when it has nothing
// to show.
#pragma once

#include <QWidget>

#include "gui/session/session.h"

class QHBoxLayout;
class QLabel;
class QStackedWidget;

namespace kreel::gui {

class Panel : public QWidget {
 public:
  // A panel behind another's tab is visible as far as Qt knows.
  void set_shown(bool is_shown);

 protected:
  // `title` also names its work in the status bar. It is refreshed for a new trace, and after `changes`.
  Panel(Session& session, const QString& title, std::initializer_list<Change> changes);

  // Called with a trace open.
  virtual void refresh() = 0;
  void invalidate();
  // In refresh(): whether this is its first for the trace.
  bool is_new_trace() const { return is_new_trace_; }

  // A row above the content, which stays when a message takes the content's place.
  QHBoxLayout& controls();
  void set_content(QWidget* content);
  void show_content(const Warnings& warnings = {});
  void show_message(const QString& message, const Warnings& warnings = {});
  void run(Worker::Work work);
  bool is_running() const { return worker_.is_busy(); }

  Session& session_;

 private:
  void refresh_if_due();
  void show_warnings(Warnings own);

  Worker& worker_;
  QHBoxLayout* controls_;
  QStackedWidget* pages_;
  QLabel* message_;
  QLabel* warnings_;
  bool is_shown_ = false;
  bool is_stale_ = false;
  bool is_new_trace_ = false;
  bool has_failed_ = false;
};

// Each is defined in the file of its name.
Panel* make_findings_panel(Session& session);
Panel* make_details_panel(Session& session);
Panel* make_events_panel(Session& session);
Panel* make_flame_panel(Session& session);
Panel* make_latency_panel(Session& session);
Panel* make_leaks_panel(Session& session);
Panel* make_lockups_panel(Session& session);
Panel* make_info_panel(Session& session);

}  // namespace kreel::gui
