// The File menu: opening, reloading, following, saving a selection, and exporting a picture.
#pragma once

#include <QStringList>

#include "gui/session/session.h"

class QAction;
class QMainWindow;
class QMenu;
class QSettings;
class QTimer;

namespace kreel::gui {

class FileActions {
 public:
  // Fills `menu`. `settings` may be null.
  FileActions(Session& session, QSettings* settings, QMainWindow& window, QMenu& menu);

  QAction* open_action() const { return open_; }
  // The recently opened files, newest first.
  QStringList recent() const;
  void open(const QString& path) const;

 private:
  // With an empty `suggestion`, asks for an existing file. Otherwise asks for a file to save.
  void ask_for_file(const QString& title, const QString& filter, const QString& suggestion,
                    std::function<void(QString)> use);
  void ask_to_save(bool redacts);
  void save_selection(const QString& path, bool redacts);
  void follow(bool is_on);
  void export_picture(bool whole_window);
  void remember_trace();

  Session& session_;
  QSettings* settings_;
  QMainWindow& window_;
  Worker& saver_;
  QAction* open_;
  QTimer* following_;
};

}  // namespace kreel::gui
