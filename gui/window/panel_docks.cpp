#include "gui/window/panel_docks.h"

#include <QDockWidget>
#include <QEvent>
#include <QLayout>
#include <QMainWindow>
#include <QStatusBar>

#include "format/base/error.h"
#include "gui/panels/panel.h"

namespace kreel::gui {
namespace {

struct PanelEntry {
  std::string_view name;
  Panel* (*make)(Session&);
};
// The first two panels are docked at the side, and the rest are tabs at the bottom.
constexpr size_t kSidePanels = 2;
constexpr PanelEntry kPanels[] = {{"findings", make_findings_panel}, {"details", make_details_panel},
                                  {"events", make_events_panel},     {"flame", make_flame_panel},
                                  {"latency", make_latency_panel},   {"leaks", make_leaks_panel},
                                  {"lockups", make_lockups_panel},   {"trace", make_info_panel},
                                  {"range", make_range_panel},       {"sql", make_sql_panel}};

}  // namespace

PanelDocks::PanelDocks(Session& session, QMainWindow& window) : window_(window) {
  window.setDockOptions(QMainWindow::AllowNestedDocks | QMainWindow::AllowTabbedDocks);
  for (const PanelEntry& entry : kPanels) {
    Panel* panel = entry.make(session);
    auto* dock = docks_.emplace_back(new QDockWidget(panel->windowTitle(), &window));
    dock->setObjectName(QString::fromUtf8(entry.name) + "_dock");
    dock->setWidget(panel);
    dock->hide();
    connect(dock, &QDockWidget::visibilityChanged, panel, &Panel::set_shown);
  }
  window.installEventFilter(this);
}

PanelDocks::~PanelDocks() {
  // Docks emit visibilityChanged while they are being destroyed.
  for (QDockWidget* dock : docks_) dock->blockSignals(true);
}

std::string PanelDocks::names() {
  std::string text;
  for (const PanelEntry& entry : kPanels)
    text += (text.empty() ? "" : &entry == std::end(kPanels) - 1 ? " or " : ", ") + std::string(entry.name);
  return text;
}

void PanelDocks::show(size_t number) const {
  docks_[number]->show();
  docks_[number]->raise();
  static_cast<Panel*>(docks_[number]->widget())->take_keys();
}

void PanelDocks::show(const std::string& name) const {
  const auto* entry = std::ranges::find(kPanels, name, &PanelEntry::name);
  if (entry == std::end(kPanels)) throw UsageError("there is no panel '" + name + "'; choose " + names());
  show(static_cast<size_t>(entry - kPanels));
}

void PanelDocks::lay_out(const QByteArray& saved) {
  for (size_t i = 0; i < docks_.size(); ++i) {
    docks_[i]->setFloating(false);
    window_.addDockWidget(i < kSidePanels ? Qt::RightDockWidgetArea : Qt::BottomDockWidgetArea, docks_[i]);
    if (i > kSidePanels) window_.tabifyDockWidget(docks_[i - 1], docks_[i]);
  }
  for (QDockWidget* dock : docks_) dock->show();
  docks_[kSidePanels]->raise();
  const int height = window_.height();
  window_.resizeDocks({docks_[0]}, {std::max(window_.width() / 4, 300)}, Qt::Horizontal);
  window_.resizeDocks({docks_[0], docks_[1], docks_[kSidePanels]},
                      {height / 6, height * 2 / 5, height * 3 / 10}, Qt::Vertical);
  window_.restoreState(saved, kLayoutVersion);
  window_.layout()->activate();
  note_share();
}

QDockWidget* PanelDocks::bottom() const {
  const auto found = std::ranges::find_if(docks_, [this](QDockWidget* dock) {
    return dock->isVisible() && !dock->isFloating() && dock->x() >= 0 &&
           window_.dockWidgetArea(dock) == Qt::BottomDockWidgetArea;
  });
  return found != docks_.end() ? *found : nullptr;
}

// The size of a dock that has tabs includes them.
void PanelDocks::note_share() {
  if (const QDockWidget* dock = bottom())
    bottom_share_ = static_cast<double>(window_.statusBar()->y() - dock->y()) / window_.height();
}

// Qt takes the height of a shrinking window from the docks, and gives that of a growing one to the centre.
bool PanelDocks::eventFilter(QObject* /*window*/, QEvent* event) {
  // The window itself gets this at the end of a drag of a separator.
  if (event->type() == QEvent::MouseButtonRelease)
    QMetaObject::invokeMethod(this, &PanelDocks::note_share, Qt::QueuedConnection);
  if (QDockWidget* dock = event->type() == QEvent::Resize ? bottom() : nullptr)
    window_.resizeDocks({dock}, {qRound(bottom_share_ * window_.height())}, Qt::Vertical);
  return false;
}

}  // namespace kreel::gui
