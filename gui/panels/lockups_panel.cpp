// The tables of `kreel lockup`: lockups and near misses, harmless pauses, and the kernel's messages.
#include <QTabWidget>

#include "gui/look/plain_text.h"
#include "gui/panels/panel.h"
#include "gui/panels/table_view.h"
#include "gui/session/named_analysis.h"

namespace kreel::gui {
namespace {

class LockupsPanel final : public Panel {
 public:
  explicit LockupsPanel(Session& session)
      : Panel(session, "Lockups", {Change::selection}), tabs_(new QTabWidget) {
    tabs_->setTabBarAutoHide(true);
    set_content(tabs_);
  }

 private:
  void refresh() override {
    run([this, trace = session_.trace(),
         selection = session_.selection()](const timeline::Progress& progress) {
      return [this, report = analyse(*make_analysis("lockup"), *trace, selection, progress)] {
        show_report(report);
      };
    });
  }

  void show_report(const Report& report) {
    while (tabs_->count() > 0) delete tabs_->widget(0);
    for (const Table& table : report.tables) {
      if (table.rows.empty()) continue;
      auto* view = new TableView;
      view->setObjectName(to_qt(table.key));
      const QString name = to_qt(table.key).replace('_', ' ');
      const int tab = tabs_->addTab(
          view, QString("%1%2 (%3)").arg(name.left(1).toUpper(), name.mid(1)).arg(table.rows.size()));
      tabs_->setTabToolTip(tab, as_tooltip(to_qt(table.title)));
      view->show_table(table, report.origin);
      view->on_pick = [this, view](size_t row) {
        session_.set_focus(focus_on(view->table(), row, session_.origin()), Follow::zoom);
      };
    }
    tabs_->setTabBarAutoHide(tabs_->count() == 0 || tabs_->widget(0)->objectName() == "lockups");
    tabs_->count() > 0 ? show_content(report.warnings) : show_message("No lockups found.", report.warnings);
  }

  QTabWidget* tabs_;
};

}  // namespace

Panel* make_lockups_panel(Session& session) { return new LockupsPanel(session); }

}  // namespace kreel::gui
