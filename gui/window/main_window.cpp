#include "gui/window/main_window.h"

#include <QApplication>
#include <QBoxLayout>
#include <QDir>
#include <QDockWidget>
#include <QDropEvent>
#include <QFileInfo>
#include <QLabel>
#include <QMenuBar>
#include <QMimeData>
#include <QSettings>
#include <QStackedWidget>
#include <QToolBar>

#include "format/base/strings.h"
#include "format/base/units.h"
#include "gui/look/plain_text.h"
#include "gui/timeline/timeline_view.h"
#include "gui/window/file_actions.h"
#include "gui/window/note_commands.h"
#include "gui/window/panel_docks.h"
#include "gui/window/search_box.h"
#include "gui/window/status_line.h"
#include "gui/window/welcome_page.h"

namespace kreel::gui {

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
  docks_ = std::make_unique<PanelDocks>(session, *this);
  QToolBar* tools = addToolBar("Tools");
  tools->setObjectName("tools");
  tools->setMovable(false);
  tools->toggleViewAction()->setVisible(false);
  tools->addAction(files_->open_action());
  tools->addSeparator();
  add_view_menu(*tools);
  add_tracks_menu();
  add_go_menu();
  add_selection_menu(*tools);
  add_panels_menu();
  search_ = add_search_box(session, *tools, *timeline_);
  add_help_menu();
  setStatusBar(make_status_line(session));
  if (settings_ != nullptr) restoreGeometry(settings_->value("geometry").toByteArray());

  session.on({Change::trace}, [this] { show_trace(); });
  session.on({Change::trace, Change::survey, Change::problem}, [this] { show_banner(); });
  for (QAction* action : trace_actions_) action->setEnabled(false);
}

MainWindow::~MainWindow() = default;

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

void MainWindow::show_panel(const std::string& name) { docks_->show(name); }

void MainWindow::show_trace() {
  if (session_.is_reloaded()) return;
  // In a window title, "[*]" is Qt's placeholder for the modified marker. Doubling it escapes it.
  setWindowTitle(
      QFileInfo(QDir::cleanPath(to_qt(session_.trace()->path))).fileName().replace("[*]", "[*][*]") +
      " – kreel");
  for (QAction* action : trace_actions_) action->setEnabled(true);
  pages_->setCurrentWidget(timeline_);
  timeline_->setFocus();
  if (std::exchange(has_shown_trace_, true)) return;
  docks_->lay_out(settings_ != nullptr ? settings_->value("layout").toByteArray() : QByteArray());
}

void MainWindow::show_banner() {
  Warnings warnings;
  if (session_.trace())
    warnings =
        session_.survey() != nullptr ? session_.survey()->warnings : session_.trace()->outline.warnings;
  // The track of levels says the first, and the panels that show stacks say the second.
  std::erase_if(warnings, [](const Warning& one) {
    return one.code == WarningCode::less_detail || one.code == WarningCode::no_symbols;
  });
  std::vector<std::string> lines = texts_of(warnings);
  if (!session_.problem().empty()) lines.insert(lines.begin(), session_.problem());
  banner_->setToolTip(as_tooltip(to_qt_lines(join(lines, "\n"))));
  constexpr size_t kMostLines = 2;
  if (lines.size() > kMostLines) {
    lines[kMostLines - 1] += " (and " + format_count(lines.size() - kMostLines, "more warning") + ")";
    lines.resize(kMostLines);
  }
  banner_->setText(to_qt_lines(join(lines, "\n")));
  banner_->setVisible(!lines.empty());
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
  if (!may_discard_notes(session_, *this)) return event->ignore();
  if (settings_ != nullptr) {
    settings_->setValue("geometry", saveGeometry());
    if (has_shown_trace_) settings_->setValue("layout", saveState(PanelDocks::kLayoutVersion));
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
