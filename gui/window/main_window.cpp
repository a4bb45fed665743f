#include "gui/window/main_window.h"

#include <QApplication>
#include <QBoxLayout>
#include <QClipboard>
#include <QDockWidget>
#include <QDropEvent>
#include <QFileInfo>
#include <QLabel>
#include <QLineEdit>
#include <QMenuBar>
#include <QMimeData>
#include <QSettings>
#include <QStackedWidget>
#include <QToolBar>
#include <QToolButton>

#include "format/base/error.h"
#include "format/base/strings.h"
#include "format/base/units.h"
#include "gui/look/plain_text.h"
#include "gui/panels/panel.h"
#include "gui/timeline/timeline_view.h"
#include "gui/window/file_actions.h"
#include "gui/window/shortcut_list.h"
#include "gui/window/status_line.h"
#include "gui/window/welcome_page.h"

namespace kreel::gui {
namespace {

struct PanelEntry {
  const char* name;
  Panel* (*make)(Session&);
};
// The first two panels are docked at the side, and the rest are tabs at the bottom.
constexpr size_t kSidePanels = 2;
constexpr PanelEntry kPanels[] = {{"findings", make_findings_panel}, {"details", make_details_panel},
                                  {"events", make_events_panel},     {"flame", make_flame_panel},
                                  {"latency", make_latency_panel},   {"leaks", make_leaks_panel},
                                  {"lockups", make_lockups_panel},   {"trace", make_info_panel}};

constexpr double kKeyZoom = 1.5, kKeyPan = 0.15;

std::string selection_words(const Session& session) {
  const Selection& selection = session.selection();
  std::vector<std::string> parts;
  if (session.has_range()) {
    const auto [begin, end] = session.selected_range();
    parts.push_back(format_duration(elapsed(begin, end)) + " from " +
                    format_duration(begin - session.origin()));
  }
  if (!selection.cpus.empty()) parts.push_back("CPU " + format_cpu_list(selection.cpus));
  for (const Pid pid : selection.pids) parts.push_back("pid " + std::to_string(raw(pid)));
  if (!selection.comms.empty()) parts.push_back(selection.comms.front());
  return join(parts, ", ");
}

}  // namespace

MainWindow::MainWindow(Session& session, QSettings* settings)
    : session_(session),
      settings_(settings),
      timeline_(new TimelineView(session)),
      pages_(new QStackedWidget),
      banner_(note_label()) {
  const bool desktop_is_dark = palette().window().color().lightness() < 128;
  const bool is_dark = settings_ != nullptr && settings_->value("dark", desktop_is_dark).toBool();
  session.set_theme(is_dark ? Theme::dark() : Theme::light());
  setWindowTitle("kreel");
  setAcceptDrops(true);
  resize(1366, 768);
  files_ = std::make_unique<FileActions>(session, settings, *this, *menuBar()->addMenu("&File"));
  add_centre();
  add_panels();
  QToolBar* tools = addToolBar("Tools");
  tools->setObjectName("tools");
  tools->setMovable(false);
  tools->toggleViewAction()->setVisible(false);
  tools->addAction(files_->open_action());
  tools->addSeparator();
  add_view_menu(*tools);
  add_go_menu(*tools);
  add_search(*tools);
  add_help_menu();
  setStatusBar(make_status_line(session));
  if (settings_ != nullptr) restoreGeometry(settings_->value("geometry").toByteArray());

  session.on({Change::trace}, [this] { show_trace(); });
  session.on({Change::trace, Change::survey, Change::problem}, [this] { show_banner(); });
  for (QAction* action : trace_actions_) action->setEnabled(false);
}

MainWindow::~MainWindow() {
  // Docks emit visibilityChanged while they are being destroyed.
  for (QDockWidget* dock : docks_) dock->blockSignals(true);
}

void MainWindow::add_centre() {
  banner_->setObjectName("banner");
  banner_->setForegroundRole(QPalette::Text);
  banner_->setMargin(5);
  banner_->hide();
  pages_->addWidget(make_welcome_page(*files_));
  pages_->addWidget(timeline_);
  auto* centre = new QWidget;
  auto* layout = new QVBoxLayout(centre);
  layout->setContentsMargins({});
  layout->setSpacing(0);
  layout->addWidget(banner_);
  layout->addWidget(pages_, 1);
  setCentralWidget(centre);
}

void MainWindow::add_panels() {
  setCorner(Qt::BottomRightCorner, Qt::RightDockWidgetArea);
  setDockOptions(AllowNestedDocks | AllowTabbedDocks);
  for (const PanelEntry& entry : kPanels) {
    Panel* panel = entry.make(session_);
    auto* dock = docks_.emplace_back(new QDockWidget(panel->windowTitle(), this));
    dock->setObjectName(QString(entry.name) + "_dock");
    dock->setWidget(panel);
    dock->hide();
    connect(dock, &QDockWidget::visibilityChanged, panel, &Panel::set_shown);
    trace_actions_.push_back(dock->toggleViewAction());
  }
}

void MainWindow::lay_out_panels() {
  for (size_t i = 0; i < docks_.size(); ++i) {
    docks_[i]->setFloating(false);
    addDockWidget(i < kSidePanels ? Qt::RightDockWidgetArea : Qt::BottomDockWidgetArea, docks_[i]);
    if (i > kSidePanels) tabifyDockWidget(docks_[i - 1], docks_[i]);
  }
  for (QDockWidget* dock : docks_) dock->show();
  docks_[kSidePanels]->raise();
  resizeDocks({docks_[0]}, {std::max(width() / 4, 300)}, Qt::Horizontal);
  resizeDocks({docks_[0], docks_[1], docks_[kSidePanels]},
              {height() * 3 / 10, height() * 6 / 10, height() / 3}, Qt::Vertical);
}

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

  QMenu& panels = *menuBar()->addMenu("&Panels");
  for (size_t i = 0; i < docks_.size(); ++i) {
    add_action(panels, docks_[i]->windowTitle(), {QKeySequence(QString("Ctrl+%1").arg(i + 1))},
               [this, i] { show_panel(kPanels[i].name); });
  }
  panels.addSeparator();
  add_action(panels, "&Reset the layout", {}, [this] { lay_out_panels(); });
}

void MainWindow::add_go_menu(QToolBar& tools) {
  QMenu& menu = *menuBar()->addMenu("&Go");
  add_action(menu, "&Search", {QKeySequence::Find, Qt::Key_Slash}, [this] {
    search_->setFocus();
    search_->selectAll();
  });
  add_action(menu, "&Next span, event or match", {Qt::Key_Period}, [this] { session_.step(true); });
  add_action(menu, "&Previous span, event or match", {Qt::Key_Comma}, [this] { session_.step(false); });
  add_action(menu, "To the &waker", {Qt::Key_B}, [this] { session_.follow_waker(); });
  menu.addSeparator();
  add_action(menu, "Select the picked &time", {Qt::Key_M}, [this] {
    const auto& focus = session_.focus();
    if (focus && focus->range && focus->range->begin < focus->range->end)
      session_.select_range(*focus->range);
  });
  add_action(menu, "&Copy stack", {Qt::CTRL | Qt::SHIFT | Qt::Key_C}, [this] {
    if (session_.focus())
      QApplication::clipboard()->setText(to_qt_lines(stack_lines(session_.focus()->stack())));
  });
  add_action(menu, "C&lear the search, pick or selection", {Qt::Key_Escape}, [this] { clear_one_thing(); });
  add_action(menu, "Rest&art cancelled work", {Qt::Key_F5}, [this] { session_.retry(); });

  auto* chip = new QToolButton;
  chip->setObjectName("chip");
  chip->setToolTip("The panels show only this selection. Click to clear it.");
  connect(chip, &QToolButton::clicked, this, [this] { session_.select({}); });
  QAction* place = tools.addWidget(chip);
  place->setVisible(false);
  session_.on({Change::trace, Change::selection}, [this, chip, place] {
    chip->setText(as_caption(to_qt("Selected: " + selection_words(session_) + "  ×")));
    place->setVisible(session_.selection() != Selection{});
  });
}

void MainWindow::add_search(QToolBar& tools) {
  auto* space = new QWidget;
  space->setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Preferred);
  tools.addWidget(space);
  search_ = new QLineEdit;
  search_->setObjectName("search");
  search_->setPlaceholderText("Search: task, function or selector");
  search_->setToolTip(as_tooltip(
      "Enter goes to the next match. Examples:\nkworker\nvfs_read\nsched:sched_switch/prev_state & 2/"));
  search_->setClearButtonEnabled(true);
  search_->setFixedWidth(fontMetrics().averageCharWidth() * 46);
  trace_actions_.push_back(tools.addWidget(search_));
  connect(search_, &QLineEdit::returnPressed, this, [this] {
    session_.set_search(search_->text().trimmed().toStdString());
    if (!session_.search().empty()) session_.step(true);
    timeline_->setFocus();
  });
  connect(search_, &QLineEdit::textChanged, this, [this](const QString& text) {
    if (text.isEmpty()) session_.set_search("");
  });
  session_.on({Change::trace, Change::search},
              [this] { search_->setText(QString::fromStdString(session_.search())); });
}

void MainWindow::add_help_menu() {
  menuBar()->addMenu("&Help")->addAction("&Shortcuts", Qt::Key_F1, this,
                                         [this] { show_shortcut_list(*this); });
}

void MainWindow::show_panel(const std::string& name) {
  const auto* entry =
      std::ranges::find(kPanels, name, [](const PanelEntry& one) { return std::string_view(one.name); });
  if (entry == std::end(kPanels))
    throw UsageError("there is no panel '" + name +
                     "'; there are findings, details, events, flame, latency, leaks, lockups and trace");
  QDockWidget* dock = docks_[static_cast<size_t>(entry - kPanels)];
  dock->show();
  dock->raise();
}

void MainWindow::show_trace() {
  // In a window title, "[*]" is Qt's placeholder for the modified marker. Doubling it escapes it.
  setWindowTitle(QFileInfo(to_qt(session_.trace()->path)).fileName().replace("[*]", "[*][*]") + " – kreel");
  for (QAction* action : trace_actions_) action->setEnabled(true);
  pages_->setCurrentWidget(timeline_);
  timeline_->setFocus();
  if (std::exchange(has_shown_trace_, true)) return;
  lay_out_panels();
  if (settings_ != nullptr) restoreState(settings_->value("layout").toByteArray());
}

void MainWindow::show_banner() {
  constexpr size_t kMostLines = 3;
  std::vector<std::string> lines;
  if (session_.trace())
    lines = texts_of(session_.survey() != nullptr ? session_.survey()->warnings
                                                  : session_.trace()->outline.warnings);
  if (!session_.problem().empty()) lines.insert(lines.begin(), session_.problem());
  banner_->setToolTip(as_tooltip(to_qt_lines(join(lines, "\n"))));
  if (lines.size() > kMostLines) {
    lines[kMostLines - 1] += " (and " + format_count(lines.size() - kMostLines, "more warning") + ")";
    lines.resize(kMostLines);
  }
  banner_->setText(to_qt_lines(join(lines, "\n")));
  banner_->setVisible(!lines.empty());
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
  if (search_->hasFocus()) timeline_->setFocus();
  if (!session_.problem().empty()) return session_.set_problem("");
  if (!search_->text().isEmpty()) return search_->clear();
  if (session_.focus()) return session_.set_focus(std::nullopt);
  session_.has_range() ? session_.select_range({}) : session_.select({});
}

void MainWindow::settle() {
  // Painting requests details, and loaded details cause more painting, so repeat until both are done.
  do {
    while (session_.busy_worker() != nullptr) QCoreApplication::processEvents(QEventLoop::WaitForMoreEvents);
    QCoreApplication::processEvents();
    repaint();
  } while (session_.busy_worker() != nullptr);
}

void MainWindow::closeEvent(QCloseEvent* event) {
  if (settings_ != nullptr) {
    settings_->setValue("geometry", saveGeometry());
    if (has_shown_trace_) settings_->setValue("layout", saveState());
  }
  QMainWindow::closeEvent(event);
}

void MainWindow::dragEnterEvent(QDragEnterEvent* event) {
  const QList<QUrl> urls = event->mimeData()->urls();
  if (urls.size() == 1 && urls.front().isLocalFile()) event->acceptProposedAction();
}

void MainWindow::dropEvent(QDropEvent* event) {
  files_->open(event->mimeData()->urls().value(0).toLocalFile());
  event->acceptProposedAction();
}

}  // namespace kreel::gui
