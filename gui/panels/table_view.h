// Shows any table of a report, with sortable columns.
#pragma once

#include <QTreeView>
#include <functional>

#include "analyzer/results/report.h"
#include "gui/look/analyzer_names.h"

namespace kreel::gui {

class TableView : public QTreeView {
 public:
  TableView();

  // Shows only the columns that have a title and at least one non-empty value. If the user has sorted by a
  // column, and the new table has it too, it is sorted in the same way.
  void show_table(Table table, Time origin);
  const Table& table() const;

  // Called with an index into table().rows when the user clicks a row or moves to it.
  std::function<void(size_t row)> on_pick;
  // The same for a double click or Enter.
  std::function<void(size_t row)> on_open;

 private:
  class Model;
  Model* model_;
  QString sorted_by_;  // a column's title
};

// Applies the style that all tables share, and makes Ctrl+C copy the whole row.
void style_as_table(QTreeView& view);
// Calls `picked` when the user clicks a row, even the current one, or moves to it with the keyboard.
void on_row_picked(QAbstractItemView& view, const std::function<void(const QModelIndex&)>& picked);

}  // namespace kreel::gui
