#include "gui/panels/event_model.h"

#include "analyzer/timeline/thread_table.h"
#include "format/base/units.h"
#include "gui/look/analyzer_names.h"
#include "gui/look/plain_text.h"

namespace kreel::gui {
namespace {

using timeline::EventPage;
using timeline::EventRow;

constexpr std::array kTitles{"Time (s)", "CPU", "Task", "Event", "Fields"};

}  // namespace

void EventModel::load(EventPage loaded, Time origin) {
  beginResetModel();
  page = std::move(loaded);
  origin_ = origin;
  endResetModel();
}

int EventModel::find(const EventRow& event) const {
  const auto found =
      std::ranges::find_if(page.rows, [&](const EventRow& other) { return other.is_same(event); });
  return found != page.rows.end() ? static_cast<int>(found - page.rows.begin()) : -1;
}

int EventModel::rowCount(const QModelIndex& parent) const {
  return parent.isValid() ? 0 : static_cast<int>(page.rows.size());
}

int EventModel::columnCount(const QModelIndex& /*parent*/) const { return kTitles.size(); }

QVariant EventModel::data(const QModelIndex& index, int role) const {
  if (role == Qt::TextAlignmentRole) return headerData(index.column(), Qt::Horizontal, role);
  if (role == Qt::ToolTipRole && index.column() >= 2)
    return as_tooltip(data(index, Qt::DisplayRole).toString());
  if (role != Qt::DisplayRole) return {};
  const EventRow& event = row(index.row());
  switch (index.column()) {
    case 0:
      return to_qt(format_seconds(elapsed(origin_, event.time)));
    case 1:
      return event.cpu != Cpu::none ? QString::number(raw(event.cpu)) : QString();
    case 2:
      return to_qt(timeline::task_label(event.task));
    case 3:
      return to_qt(event.type->name);
    default:
      // A CPU sample's fields are only numbers, so show the function that it hit first.
      return to_qt(event.type->source != EventSource::tracepoint && !event.stack->empty()
                       ? "in " + event.stack->front().name + "   " + event.text
                       : event.text);
  }
}

QVariant EventModel::headerData(int section, Qt::Orientation /*orientation*/, int role) const {
  if (role == Qt::TextAlignmentRole)
    return (Qt::AlignVCenter | (section == 0   ? Qt::AlignRight
                                : section == 1 ? Qt::AlignHCenter
                                               : Qt::AlignLeft))
        .toInt();
  return role == Qt::DisplayRole ? kTitles[static_cast<size_t>(section)] : QVariant();
}

}  // namespace kreel::gui
