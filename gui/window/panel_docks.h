// Docks the panels around the timeline, and keeps their share of the window when that changes its size.
#pragma once

#include <QObject>

#include "gui/session/session.h"

class QDockWidget;
class QMainWindow;

namespace kreel::gui {

class PanelDocks : public QObject {
 public:
  // The docks stay hidden until lay_out().
  PanelDocks(Session& session, QMainWindow& window);
  ~PanelDocks() override;

  // "findings, details, ... or sql"
  static std::string names();
  const std::vector<QDockWidget*>& all() const { return docks_; }
  // Raises a panel, and gives it the keyboard.
  void show(size_t number) const;
  // The same by its name. Throws UsageError.
  void show(const std::string& name) const;
  // The default layout, or one from QMainWindow::saveState(kLayoutVersion).
  void lay_out(const QByteArray& saved = {});

  static constexpr int kLayoutVersion = 2;

 private:
  bool eventFilter(QObject* window, QEvent* event) override;
  QDockWidget* bottom() const;
  void note_share();

  QMainWindow& window_;
  std::vector<QDockWidget*> docks_;
  double bottom_share_ = 0;  // of the window's height
};

}  // namespace kreel::gui
