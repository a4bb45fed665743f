#include "gui/window/file_actions.h"

#include <QFileDialog>
#include <QMainWindow>
#include <QMenu>
#include <QMessageBox>
#include <QPushButton>
#include <QSettings>
#include <QTimer>

#include "analyzer/files/cut/cut.h"
#include "analyzer/files/redact/redact.h"
#include "analyzer/files/rewrite/trace_copy.h"
#include "format/base/error.h"
#include "format/base/units.h"
#include "gui/look/analyzer_names.h"
#include "gui/look/plain_text.h"
#include "gui/window/note_commands.h"
#include "gui/window/picture_file.h"

namespace kreel::gui {
namespace {

constexpr qsizetype kMostRecent = 8;
constexpr int kFollowingMilliseconds = 1000;
constexpr const char* kTraceFilter = "Traces (*.kreel *.kreel.gz *.data *.data.*);;All files (*)";

std::string native_path(const QString& path) { return QFile::encodeName(path).toStdString(); }

bool wants_words_of_notes(QWidget& window) {
  QMessageBox box(QMessageBox::Question, "Notes in a redacted trace",
                  "Your notes may name things that the rest of the file hides. Keep their words?", {},
                  &window);
  const QPushButton* keep = box.addButton("&Keep the words", QMessageBox::AcceptRole);
  box.setDefaultButton(box.addButton("&Replace them", QMessageBox::RejectRole));
  box.exec();
  return box.clickedButton() == keep;
}

}  // namespace

FileActions::FileActions(Session& session, QSettings* settings, QMainWindow& window, QMenu& menu)
    : session_(session),
      settings_(settings),
      window_(window),
      saver_(session.add_worker("Saving")),
      following_(new QTimer(&window)) {
  open_ = menu.addAction("&Open…", QKeySequence::Open, &window, [this] {
    ask_for_file("Open a trace", kTraceFilter, {}, [this](const QString& path) { open(path); });
  });
  open_->setIconText("Open");
  menu.addAction("Open &a folder…", Qt::CTRL | Qt::SHIFT | Qt::Key_O, &window, [this] {
    ask_for_file("Open a folder of traces", {}, {}, [this](const QString& path) { open(path); });
  });
  QMenu* recent_menu = menu.addMenu("Open &recent");
  QObject::connect(&menu, &QMenu::aboutToShow, recent_menu, [this, recent_menu] {
    recent_menu->clear();
    for (const QString& path : recent())
      recent_menu->addAction(as_caption(to_qt(path.toStdString())), &window_, [this, path] { open(path); });
    recent_menu->setEnabled(!recent_menu->isEmpty());
  });
  QAction* reload = menu.addAction("Re&load", Qt::CTRL | Qt::Key_R, &window, [this] { session_.reload(); });
  QAction* follows = menu.addAction("&Follow the file as it grows", Qt::CTRL | Qt::SHIFT | Qt::Key_R, &window,
                                    [this](bool is_on) { follow(is_on); });
  follows->setCheckable(true);
  // Each reload reads the whole file, so the next one waits until all work is done.
  QObject::connect(following_, &QTimer::timeout, &window, [this] {
    if (session_.busy_worker() == nullptr && session_.trace()->has_changed()) session_.reload();
  });
  menu.addSeparator();
  const std::array need_trace{
      reload,
      follows,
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
    if (!session_.is_reloaded()) remember_trace();
  });
}

QStringList FileActions::recent() const {
  return settings_ != nullptr ? settings_->value("recent").toStringList() : QStringList();
}

void FileActions::open(const QString& path) const {
  if (may_discard_notes(session_, window_)) session_.open(native_path(path));
}

void FileActions::follow(bool is_on) {
  is_on ? following_->start(kFollowingMilliseconds) : following_->stop();
  session_.say(is_on ? "Following the file: it is reloaded whenever it has changed."
                     : "No longer following the file.");
}

void FileActions::remember_trace() {
  if (settings_ == nullptr) return;
  QStringList paths = recent();
  paths.prepend(QFileInfo(QFile::decodeName(session_.trace()->path.c_str())).absoluteFilePath());
  paths.removeDuplicates();
  settings_->setValue("recent", paths.mid(0, kMostRecent));
}

void FileActions::ask_for_file(const QString& title, const QString& filter, const QString& suggestion,
                               std::function<void(QString)> use) {
  const QFileInfo current(session_.trace() ? QFile::decodeName(session_.trace()->path.c_str())
                                           : recent().value(0, "./"));
  auto* dialog = new QFileDialog(&window_, title, current.absolutePath(), filter);
  dialog->setAttribute(Qt::WA_DeleteOnClose);
  if (suggestion.isEmpty()) {
    dialog->setFileMode(filter.isEmpty() ? QFileDialog::Directory : QFileDialog::ExistingFile);
  } else {
    dialog->setAcceptMode(QFileDialog::AcceptSave);
    dialog->setDefaultSuffix(QFileInfo(suggestion).suffix());
    dialog->selectFile(current.completeBaseName() + suggestion);
  }
  QObject::connect(dialog, &QFileDialog::fileSelected, &window_, std::move(use));
  dialog->open();
}

void FileActions::ask_to_save(bool redacts) {
  if (saver_.is_busy()) return session_.say("Another trace is still being saved.");
  ask_for_file(redacts ? "Save the selection, redacted" : "Save the selection", kTraceFilter,
               redacts ? "-redacted.kreel" : "-part.kreel",
               [this, redacts](const QString& path) { save_selection(path, redacts); });
}

void FileActions::save_selection(const QString& path, bool redacts) {
  std::vector<Annotation> notes = session_.notes();
  std::erase_if(notes, [this](const Annotation& note) {
    return !session_.selection().range.touches(note.range.begin, note.range.end);
  });
  const bool hides_notes = redacts && !notes.empty() && !wants_words_of_notes(window_);
  const auto work = [=, this, trace = session_.trace(),
                     selection = session_.selection()](const timeline::Progress& progress) {
    // Keep other tasks' scheduler events, or the saved trace's timeline would have no spans.
    Cut cut(trace->reader, {.selection = selection, .keeps_context = selection.restricts_tasks()});
    Annotate annotate(notes);
    const std::unique_ptr<Rewrite> redact = redacts ? make_redact_stage({}) : nullptr;
    std::vector<Rewrite*> stages{&cut, &annotate};
    if (redact) stages.insert(stages.end() - (hides_notes ? 0 : 1), redact.get());
    const CopyResult result =
        save_trace(trace->reader, trace->path, native_path(path), stages, {.on_progress = progress});
    return [=, this] {
      if (!hides_notes) session_.mark_saved(notes);
      session_.say("Saved " + format_count(result.samples, "event") +
                   (notes.empty() ? "" : " and " + format_count(notes.size(), "note")) + " (" +
                   format_size(result.bytes) + ") in " + path.toStdString());
    };
  };
  saver_.start(work, [this](const std::string& why) { session_.set_problem(why); });
}

void FileActions::export_picture(bool whole_window) {
  const QPixmap picture = (whole_window ? &window_ : window_.centralWidget())->grab();
  ask_for_file("Export a picture", "PNG (*.png)", ".png", [this, picture](const QString& path) {
    try {
      save_picture(picture, native_path(path), session_.trace()->path);
      session_.say("Saved " + path.toStdString());
    } catch (const Error& error) {
      session_.set_problem(error.what());
    }
  });
}

}  // namespace kreel::gui
