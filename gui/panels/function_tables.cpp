#include "gui/panels/function_tables.h"

#include "analyzer/analyses/profile/profile_tables.h"
#include "gui/session/focus.h"

namespace kreel::gui {

FunctionTables::FunctionTables()
    : functions_(new TableView),
      callers_(new TableView),
      callees_(new TableView),
      neighbours_(new QSplitter(Qt::Vertical)) {
  functions_->setObjectName("functions");
  callers_->setObjectName("callers");
  callees_->setObjectName("callees");
  functions_->on_pick = [this](size_t row) { pick(*functions_, row); };
  // A pick replaces these two tables, so moving through their rows must not be one.
  for (TableView* view : {callers_, callees_}) {
    neighbours_->addWidget(view);
    view->on_open = [this, view](size_t row) { pick(*view, row); };
  }
  addWidget(functions_);
  addWidget(neighbours_);
  for (QSplitter* splitter : {static_cast<QSplitter*>(this), neighbours_}) splitter->setHandleWidth(1);
  setSizes({670, 330});
}

void FunctionTables::show_profile(std::shared_ptr<const Profile> profile) {
  constexpr size_t kMostFunctions = 5000;
  profile_ = std::move(profile);
  Table table = merged_function_table(*profile_);
  table.rows.resize(std::min(table.rows.size(), kMostFunctions));
  functions_->show_table(std::move(table), {});
  functions_->setColumnWidth(0, std::min(functions_->columnWidth(0), 200));
  neighbours_->hide();
}

void FunctionTables::show_neighbours(const std::string& name, const std::string& module) {
  callers_->show_table(caller_table(*profile_, name, module), {});
  callees_->show_table(callee_table(*profile_, name, module), {});
  for (TableView* view : {callers_, callees_}) {
    view->setVisible(!view->table().rows.empty());
    view->setColumnWidth(0, std::min(view->columnWidth(0), 170));
  }
  neighbours_->show();
}

void FunctionTables::pick(const TableView& view, size_t row) {
  const std::string name = *cell_as<std::string>(view.table(), row, "name");
  const auto* module = cell_as<std::string>(view.table(), row, "module");
  show_neighbours(name, std::string(module != nullptr ? *module : ""));
  on_pick(name);
}

}  // namespace kreel::gui
