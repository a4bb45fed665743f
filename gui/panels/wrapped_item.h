// Draws the items of a list, as wide as the list and as high as their text needs.
#pragma once

#include <QListWidget>
#include <QStyledItemDelegate>

#include "gui/session/session.h"

namespace kreel::gui {

// The list owns this delegate.
class WrappedItem : public QStyledItemDelegate {
 protected:
  WrappedItem(const Session& session, QListWidget* list)
      : QStyledItemDelegate(list), session_(session), list_(list) {
    list->setResizeMode(QListView::Adjust);
    list->setWordWrap(true);
    list->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    list->setVerticalScrollMode(QAbstractItemView::ScrollPerPixel);
  }

  const Theme& theme() const { return session_.theme(); }
  // The size of the item's text when it is wrapped to the list's width minus `margins`.
  QSize text_size(const QStyleOptionViewItem& option, const QModelIndex& index, int margins) const {
    const QRect room(0, 0, list_->viewport()->width() - margins, 10'000);
    return {room.width(),
            option.fontMetrics.boundingRect(room, Qt::TextWordWrap, index.data().toString()).height()};
  }

 private:
  const Session& session_;
  QListWidget* list_;
};

}  // namespace kreel::gui
