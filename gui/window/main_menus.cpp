// The part of the MainWindow that has its commands and their keys.
#include <QApplication>
#include <QClipboard>
#include <QDockWidget>
#include <QLineEdit>
#include <QMenuBar>
#include <QSettings>
#include <QToolBar>
#include <QToolButton>

#include "format/base/strings.h"
#include "format/base/units.h"
#include "gui/look/plain_text.h"
#include "gui/session/words.h"
#include "gui/timeline/timeline_view.h"
#include "gui/window/main_window.h"
#include "gui/window/note_commands.h"
#include "gui/window/panel_docks.h"
#include "gui/window/shortcut_list.h"

namespace kreel::gui {
namespace {

constexpr double kKeyZoom = 1.5, kKeyPan = 0.15;

// A selection has only numbers and patterns, so the names come from the first thread that it keeps.
std::string selection_words(const Session& session) {
  const Selection& selection = session.selection();
  std::vector<std::string> parts;
  if (session.has_range()) parts.push_back(range_words(session.selected_range(), session.origin()));
  if (!selection.cpus.empty()) parts.push_back("CPU " + format_cpu_list(selection.cpus));
  const timeline::ThreadTable none,
      &threads = session.tracks() != nullptr ? *session.tracks()->tile->threads : none;
  for (const Pid pid : selection.pids) {
    const timeline::ThreadId id = threads.find(Tid{raw(pid)}, session.selected_range().end);
    const bool is_known = id != timeline::ThreadId::none;
    parts.push_back((is_known && threads[id].task.pid != pid ? "thread " : "process ") +
                    (is_known ? timeline::task_label(threads[id].task) : std::to_string(raw(pid))));
  }
  if (!selection.comms.empty()) parts.push_back(selection.comms.front());
  if (selection.cgroups.empty()) return join(parts, ", ");
  uint32_t first = 0;
  while (first < threads.size() && !selection.has_task(threads[timeline::ThreadId{first}].task)) ++first;
  parts.push_back(first < threads.size() ? threads[timeline::ThreadId{first}].task.cgroup->name()
                                         : "a cgroup");
  return join(parts, ", ");
}

}  // namespace

QAction* MainWindow::add_action(QMenu& menu, const QString& text, const QList<QKeySequence>& keys,
                                std::function<void()> act) {
  QAction* action = trace_actions_.emplace_back(menu.addAction(text));
  action->setShortcuts(keys);
  if (!keys.isEmpty())
    action->setToolTip(action->toolTip() + " (" + keys.front().toString(QKeySequence::NativeText) + ")");
  connect(action, &QAction::triggered, this, std::move(act));
  return action;
}

void MainWindow::add_view_menu(QToolBar& tools) {
  QMenu& menu = *menuBar()->addMenu("&View");
  tools.addAction(add_action(menu, "&Back", {Qt::ALT | Qt::Key_Left, Qt::Key_Backspace},
                             [this] { session_.go_through_history(false); }));
  tools.addAction(
      add_action(menu, "F&orward", {Qt::ALT | Qt::Key_Right}, [this] { session_.go_through_history(true); }));
  menu.addSeparator();
  add_action(menu, "Zoom &in", {Qt::Key_W, Qt::Key_Plus}, [this] { timeline_->zoom(1 / kKeyZoom); });
  add_action(menu, "Zoom o&ut", {Qt::Key_S, Qt::Key_Minus}, [this] { timeline_->zoom(kKeyZoom); });
  add_action(menu, "Pan &left", {Qt::Key_A},
             [this] { session_.move_view(timeline::panned(session_.view(), -kKeyPan)); });
  add_action(menu, "Pan &right", {Qt::Key_D},
             [this] { session_.move_view(timeline::panned(session_.view(), kKeyPan)); });
  tools.addAction(add_action(menu, "&Fit selection", {Qt::Key_F}, [this] { fit(); }));
  tools.addAction(
      add_action(menu, "&Whole trace", {Qt::Key_0}, [this] { session_.jump_to(session_.bounds()); }));
  menu.addSeparator();
  QAction* clock = add_action(menu, "Wall-&clock ruler", {Qt::Key_T},
                              [this] { session_.set_wall_clock_ruler(session_.ruler_clock() == nullptr); });
  QAction* dark = menu.addAction("&Dark palette", Qt::CTRL | Qt::Key_D, this, [this](bool is_dark) {
    session_.set_theme(is_dark ? Theme::dark() : Theme::light());
    if (settings_ != nullptr) settings_->setValue("dark", is_dark);
  });
  for (QAction* action : {clock, dark}) action->setCheckable(true);
  dark->setChecked(session_.theme().is_dark);
  session_.on({Change::picture, Change::trace}, [this, clock, dark] {
    clock->setChecked(session_.trace() && session_.ruler_clock() != nullptr);
    dark->setChecked(session_.theme().is_dark);
  });
}

void MainWindow::add_tracks_menu() {
  QMenu& menu = *menuBar()->addMenu("&Tracks");
  add_action(menu, "&Filter the tracks", {Qt::SHIFT | Qt::Key_F},
             [this] { timeline_->findChild<QLineEdit*>()->setFocus(); });
  add_action(menu, "&Order the threads by their activity in view", {Qt::Key_O},
             [this] { timeline_->order_by_activity(); });
  QAction* hide = add_action(menu, "&Hide the threads that do nothing in view", {Qt::Key_H},
                             [this] { timeline_->toggle_hiding_inactive(); });
  hide->setCheckable(true);
  connect(&menu, &QMenu::aboutToShow, hide, [this, hide] { hide->setChecked(timeline_->hides_inactive()); });
  add_action(menu, "&Pin or unpin the current track", {Qt::Key_P},
             [this] { timeline_->toggle_pin_of_current(); });
}

void MainWindow::add_go_menu() {
  QMenu& menu = *menuBar()->addMenu("&Go");
  add_action(menu, "&Search", {QKeySequence::Find, Qt::Key_Slash}, [this] {
    search_->setFocus();
    search_->selectAll();
  });
  add_action(menu, "&Next span, call, event or match", {Qt::Key_Period}, [this] { session_.step(true); });
  add_action(menu, "&Previous span, call, event or match", {Qt::Key_Comma}, [this] { session_.step(false); });
  add_action(menu, "To the &waker", {Qt::Key_B}, [this] { session_.follow_waker(); });
  add_action(menu, "Draw the c&ritical path", {Qt::Key_C}, [this] { session_.find_path(); });
  add_action(menu, "To the next n&ote", {Qt::SHIFT | Qt::Key_N}, [this] { go_to_next_note(session_); });
  menu.addSeparator();
  add_action(menu, "&Copy stack", {Qt::CTRL | Qt::SHIFT | Qt::Key_C}, [this] {
    if (session_.focus())
      QApplication::clipboard()->setText(to_qt_lines(stack_lines(session_.focus()->stack())));
  });
  add_action(menu, "Rest&art cancelled work", {Qt::Key_F5}, [this] { session_.retry(); });
}

void MainWindow::add_selection_menu(QToolBar& tools) {
  QMenu& menu = *menuBar()->addMenu("&Selection");
  add_action(menu, "Select the picked &time", {Qt::Key_M}, [this] {
    const auto& focus = session_.focus();
    if (focus && focus->range && focus->range->begin < focus->range->end)
      session_.select_range(*focus->range);
  });
  add_action(menu, "Select the time in &view", {Qt::Key_V},
             [this] { session_.select_range(session_.view()); });
  add_action(menu, "Analyse &only the current track", {Qt::Key_I},
             [this] { timeline_->analyse_only_current(); });
  add_action(menu, "&Hold the selection for comparing, or let it go", {Qt::Key_K},
             [this] { session_.hold_selection(); });
  add_action(menu, "C&lear the search, path, pick or selection", {Qt::Key_Escape},
             [this] { clear_one_thing(); });
  menu.addSeparator();
  add_action(menu, "Add or change a &note…", {Qt::Key_N}, [this] { write_note(session_, *this); });
  add_action(menu, "&Delete the picked note", {Qt::Key_Delete}, [this] { delete_note(session_); });

  auto* chip = new QToolButton;
  chip->setObjectName("chip");
  chip->setToolTip("The panels show only this selection. Click to clear it.");
  connect(chip, &QToolButton::clicked, this, [this] { session_.select({}); });
  QAction* place = tools.addWidget(chip);
  place->setVisible(false);
  session_.on({Change::trace, Change::survey, Change::selection}, [this, chip, place] {
    chip->setText(as_caption(to_qt("Selected: " + selection_words(session_) + "  ×")));
    place->setVisible(session_.selection() != Selection{});
  });
}

void MainWindow::add_panels_menu() {
  QMenu& menu = *menuBar()->addMenu("&Panels");
  add_action(menu, "Timeline", {Qt::CTRL | Qt::Key_T}, [this] { timeline_->setFocus(); });
  for (size_t i = 0; QDockWidget * dock : docks_->all()) {
    add_action(menu, dock->windowTitle(), {QKeySequence(QString("Ctrl+%1").arg((i + 1) % 10))},
               [this, i] { docks_->show(i); });
    trace_actions_.push_back(dock->toggleViewAction());
    ++i;
  }
  menu.addSeparator();
  add_action(menu, "&Reset the layout", {}, [this] { docks_->lay_out(); });
}

void MainWindow::add_help_menu() {
  menuBar()->addMenu("&Help")->addAction("&Shortcuts", Qt::Key_F1, this,
                                         [this] { show_shortcut_list(*this); });
}

void MainWindow::fit() {
  const auto& focus = session_.focus();
  if (session_.has_range()) {
    session_.jump_to(timeline::framed(session_.selected_range()));
  } else if (focus && focus->range) {
    session_.zoom_to(*focus->range);
  } else {
    session_.jump_to(session_.bounds());
  }
}

void MainWindow::clear_one_thing() {
  // The keys of a text field are for typing, so Escape first leaves it.
  const bool was_typing = dynamic_cast<QLineEdit*>(focusWidget()) != nullptr;
  const bool was_searching = search_->hasFocus();
  if (was_typing) timeline_->setFocus();
  if (was_typing && !was_searching) return;
  if (!session_.problem().empty()) return session_.set_problem("");
  if (!search_->text().isEmpty()) return search_->clear();
  if (session_.path()) session_.clear_path();
  if (session_.focus()) return session_.set_focus(std::nullopt);
  session_.has_range() ? session_.select_range({}) : session_.select({});
}

}  // namespace kreel::gui
