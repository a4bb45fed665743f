// One page of events, as the rows of a table.
#pragma once

#include <QAbstractTableModel>

#include "analyzer/timeline/event_page.h"
#include "gui/look/analyzer_names.h"

namespace kreel::gui {

class EventModel : public QAbstractTableModel {
 public:
  using QAbstractTableModel::QAbstractTableModel;

  void load(timeline::EventPage loaded, Time origin);
  const timeline::EventRow& row(int number) const { return page.rows[static_cast<size_t>(number)]; }
  // The row of `event`, or -1 if it is not in the page.
  int find(const timeline::EventRow& event) const;

  int rowCount(const QModelIndex& parent = {}) const override;
  int columnCount(const QModelIndex& parent) const override;
  QVariant data(const QModelIndex& index, int role) const override;
  QVariant headerData(int section, Qt::Orientation orientation, int role) const override;

  timeline::EventPage page;

 private:
  Time origin_{};
};

}  // namespace kreel::gui
