// Any table of a report, with columns that sort.
#pragma once

#include <QTreeView>
#include <functional>

#include "analyzer/results/report.h"
#include "gui/look/analyzer_names.h"

namespace kreel::gui {

class TableView : public QTreeView {
 public:
  TableView();

  // Shows the columns that have a title and hold something that fits a cell.
  void show_table(Table table, Time origin);
  const Table& table() const;

  // With a position in table().rows, when the user clicks it or moves to it.
  std::function<void(size_t row)> on_pick;

 private:
  class Model;
  Model* model_;
};

// How all lists of rows look.
void style_as_table(QTreeView& view);
// Calls `picked(index)` when the user clicks a row, also the current one, or moves to it with the keys.
void on_row_picked(QAbstractItemView& view, const std::function<void(const QModelIndex&)>& picked);

}  // namespace kreel::gui
