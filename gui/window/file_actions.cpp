#include "gui/window/file_actions.h"

#include <QFileDialog>
#include <QMainWindow>
#include <QMenu>
#include <QSettings>
#include <QStatusBar>

#include "analyzer/files/cut/cut.h"
#include "analyzer/files/redact/redact.h"
#include "analyzer/files/rewrite/trace_copy.h"
#include "format/base/error.h"
#include "format/base/units.h"
#include "gui/look/analyzer_names.h"
#include "gui/look/plain_text.h"
#include "gui/window/picture_file.h"

namespace kreel::gui {
namespace {

constexpr qsizetype kMostRecent = 8;
constexpr int kMessageMilliseconds = 8000;
constexpr const char* kTraceFilter = "Traces (*.kreel *.kreel.gz *.data *.data.*);;All files (*)";

std::string native_path(const QString& path) { return QFile::encodeName(path).toStdString(); }

}  // namespace

FileActions::FileActions(Session& session, QSettings* settings, QMainWindow& window, QMenu& menu)
    : session_(session), settings_(settings), window_(window), saver_(session.add_worker("Saving")) {
  open_ = menu.addAction("&Open…", QKeySequence::Open, &window, [this] {
    ask_for_file("Open a trace", kTraceFilter, {}, [this](const QString& path) { open(path); });
  });
  open_->setIconText("Open");
  QMenu* recent_menu = menu.addMenu("Open &recent");
  QObject::connect(&menu, &QMenu::aboutToShow, recent_menu, [this, recent_menu] {
    recent_menu->clear();
    for (const QString& path : recent())
      recent_menu->addAction(as_caption(to_qt(path.toStdString())), &window_, [this, path] { open(path); });
    recent_menu->setEnabled(!recent_menu->isEmpty());
  });
  menu.addSeparator();
  const std::array need_trace{
      menu.addAction("&Save the selection as a trace…", QKeySequence::Save, &window,
                     [this] { ask_to_save(false); }),
      menu.addAction("Save the selection, re&dacted…", Qt::CTRL | Qt::SHIFT | Qt::Key_S, &window,
                     [this] { ask_to_save(true); }),
      menu.addAction("&Export a picture of the timeline…", Qt::CTRL | Qt::Key_E, &window,
                     [this] { export_picture(false); }),
      menu.addAction("Export a picture of the &window…", Qt::CTRL | Qt::SHIFT | Qt::Key_E, &window,
                     [this] { export_picture(true); })};
  menu.addSeparator();
  menu.addAction("&Quit", Qt::CTRL | Qt::Key_Q, &window, &QWidget::close);
  for (QAction* action : need_trace) action->setEnabled(false);
  session.on({Change::trace}, [this, need_trace] {
    for (QAction* action : need_trace) action->setEnabled(true);
    remember_trace();
  });
}

QStringList FileActions::recent() const {
  return settings_ != nullptr ? settings_->value("recent").toStringList() : QStringList();
}

void FileActions::open(const QString& path) const { session_.open(native_path(path)); }

void FileActions::remember_trace() {
  if (settings_ == nullptr) return;
  QStringList paths = recent();
  paths.prepend(QFileInfo(QFile::decodeName(session_.trace()->path.c_str())).absoluteFilePath());
  paths.removeDuplicates();
  settings_->setValue("recent", paths.mid(0, kMostRecent));
}

void FileActions::say(const QString& message) const {
  window_.statusBar()->showMessage(message, kMessageMilliseconds);
}

void FileActions::ask_for_file(const QString& title, const QString& filter, const QString& suggestion,
                               std::function<void(QString)> use) {
  const QFileInfo current(session_.trace() ? QFile::decodeName(session_.trace()->path.c_str())
                                           : recent().value(0, "./"));
  auto* dialog = new QFileDialog(&window_, title, current.absolutePath(), filter);
  dialog->setAttribute(Qt::WA_DeleteOnClose);
  if (suggestion.isEmpty()) {
    dialog->setFileMode(QFileDialog::ExistingFile);
  } else {
    dialog->setAcceptMode(QFileDialog::AcceptSave);
    dialog->setDefaultSuffix(QFileInfo(suggestion).suffix());
    dialog->selectFile(current.completeBaseName() + suggestion);
  }
  QObject::connect(dialog, &QFileDialog::fileSelected, &window_, std::move(use));
  dialog->open();
}

void FileActions::ask_to_save(bool redacts) {
  if (saver_.is_busy()) return say("Another trace is still being saved.");
  ask_for_file(redacts ? "Save the selection, redacted" : "Save the selection", kTraceFilter,
               redacts ? "-redacted.kreel" : "-part.kreel",
               [this, redacts](const QString& path) { save_selection(path, redacts); });
}

void FileActions::save_selection(const QString& path, bool redacts) {
  const auto work = [=, this, trace = session_.trace(),
                     selection = session_.selection()](const timeline::Progress& progress) {
    // Keep other tasks' scheduler events, or the saved trace's timeline would have no spans.
    Cut cut(trace->reader, {.selection = selection, .keeps_context = selection.restricts_tasks()});
    const std::unique_ptr<Rewrite> redact = redacts ? make_redact_stage({}) : nullptr;
    std::vector<Rewrite*> stages{&cut};
    if (redact) stages.push_back(redact.get());
    const CopyResult result =
        save_trace(trace->reader, trace->path, native_path(path), stages, {.on_progress = progress});
    return [=, this] {
      say(to_qt("Saved " + format_count(result.samples, "event") + " (" + format_size(result.bytes) +
                ") in " + path.toStdString()));
    };
  };
  saver_.start(work, [this](const std::string& why) { session_.set_problem(why); });
}

void FileActions::export_picture(bool whole_window) {
  const QPixmap picture = (whole_window ? &window_ : window_.centralWidget())->grab();
  ask_for_file("Export a picture", "PNG (*.png)", ".png", [this, picture](const QString& path) {
    try {
      save_picture(picture, native_path(path), session_.trace()->path);
      say(to_qt("Saved " + path.toStdString()));
    } catch (const Error& error) {
      session_.set_problem(error.what());
    }
  });
}

}  // namespace kreel::gui
