// The part of the TimelineView that handles the mouse and the keys.
#include <QMenu>
#include <QScrollBar>
#include <QToolTip>
#include <QWheelEvent>
#include <cmath>

#include "gui/look/plain_text.h"
#include "gui/timeline/scene_tooltip.h"
#include "gui/timeline/timeline_view.h"

namespace kreel::gui {
namespace {

using timeline::Row;
using timeline::RowKind;

constexpr int kDragThreshold = 4;
constexpr int kNarrowestLabels = 90;
constexpr double kZoomPerNotch = 1.3;
constexpr double kNotch = 120;

bool is_at_label_edge(const Scene& scene, QPoint point) {
  return point.y() >= scene.tracks.top() && point.x() < scene.tracks.left() &&
         point.x() >= scene.tracks.left() - 6;
}

}  // namespace

bool TimelineView::event(QEvent* event) {
  if (event->type() == QEvent::Leave) pointer_.reset();
  if (event->type() != QEvent::ToolTip || !session_.trace()) return QWidget::event(event);
  const auto* help = static_cast<QHelpEvent*>(event);
  QToolTip::showText(help->globalPos(), as_tooltip(to_qt_lines(describe_point(scene(), help->pos()))), this);
  return true;
}

void TimelineView::zoom(double factor) {
  const Scene now = scene();
  const TimeRange view = session_.view();
  Time pivot = view.begin + timeline::length(view) / 2;
  if (const auto& focus = session_.focus(); focus && focus->range) {
    const Time middle = focus->range->begin + timeline::length(*focus->range) / 2;
    if (view.contains(middle)) pivot = middle;
  }
  if (pointer_ && (now.ruler | now.tracks).contains(*pointer_)) pivot = now.time_at(pointer_->x());
  session_.move_view(timeline::zoomed(view, pivot, factor));
}

void TimelineView::wheelEvent(QWheelEvent* event) {
  const QPoint turn = event->angleDelta();
  pointer_ = event->position().toPoint();
  if (event->modifiers().testFlag(Qt::ShiftModifier) || pointer_->x() < scene().tracks.left()) {
    scroll_->setValue(scroll_->value() - qRound((turn.x() + turn.y()) / kNotch * 3 * scroll_->singleStep()));
  } else if (std::abs(turn.x()) > std::abs(turn.y())) {
    session_.move_view(timeline::panned(session_.view(), -turn.x() / kNotch / 10));
  } else {
    zoom(std::pow(kZoomPerNotch, -turn.y() / kNotch));
  }
}

const Row* TimelineView::current_row() const {
  for (const auto* rows : {&list_.pinned(), &list_.scrolling()}) {
    if (const auto found = std::ranges::find(*rows, current_key_, &Row::key); found != rows->end())
      return *found;
  }
  return nullptr;
}

// Without a current row, the first thread on the screen becomes it, or else the first row.
void TimelineView::move_current(ptrdiff_t rows) {
  std::vector<const Row*> all = list_.pinned();
  all.insert(all.end(), list_.scrolling().begin(), list_.scrolling().end());
  const std::vector<PlacedRow> shown = scene().rows;
  if (shown.empty()) return;
  const Row* row = current_row();
  if (row != nullptr) {
    row = all[static_cast<size_t>(
        std::clamp(std::ranges::find(all, row) - all.begin() + rows, ptrdiff_t{0}, std::ssize(all) - 1))];
  } else {
    const auto thread =
        std::ranges::find(shown, RowKind::thread, [](const PlacedRow& one) { return one.row->kind; });
    row = (thread != shown.end() ? *thread : shown.front()).row;
  }
  current_key_ = row->key;
  scroll_to(*row);
  update();
}

void TimelineView::activate(const Row& row) {
  if (row.is_heading()) {
    list_.toggle_collapsed(row);
    measure_rows();
  } else if (row.kind != RowKind::curve && row.kind != RowKind::levels) {
    session_.inspect_longest({row.cpu, row.task.tid, row.disk});
  }
}

void TimelineView::toggle_pin_of_current() {
  const Row* row = current_row();
  if (row == nullptr || row->is_heading())
    return session_.say("First choose a track, with a click or the arrow keys.");
  list_.toggle_pinned(*row);
  measure_rows();
}

std::vector<std::pair<std::string, Selection>> TimelineView::narrowings_of(const Row& row) const {
  std::vector<std::pair<std::string, Selection>> all;
  const auto add = [&](std::string name) -> Selection& {
    return all.emplace_back(std::move(name), Selection{.range = session_.selection().range}).second;
  };
  const Task& task = row.task;
  if (row.kind == RowKind::cpu) add(row.label).cpus = {row.cpu};
  if (row.kind == RowKind::thread && raw(task.tid) != raw(task.pid))
    add("thread " + timeline::task_label(task)).pids = {Pid{raw(task.tid)}};
  if (raw(task.pid) > 0) add("process " + std::to_string(raw(task.pid))).pids = {task.pid};
  if (task.cgroup != nullptr && task.cgroup->path().size() > 1 && task.cgroup->path().starts_with('/'))
    add(task.cgroup->name()).cgroups.add(task.cgroup->path());
  return all;
}

void TimelineView::analyse_only_current() {
  const Row* row = current_row();
  const auto narrowings = row != nullptr ? narrowings_of(*row) : decltype(narrowings_of(*row)){};
  if (narrowings.empty()) return session_.say("First choose a CPU, a thread, a process or a cgroup.");
  session_.select(narrowings.front().second);
}

void TimelineView::keyPressEvent(QKeyEvent* event) {
  switch (event->key()) {
    case Qt::Key_Up:
    case Qt::Key_Down:
      return move_current(event->key() == Qt::Key_Up ? -1 : 1);
    case Qt::Key_Return:
    case Qt::Key_Enter:
      if (const Row* row = current_row()) activate(*row);
      return;
    case Qt::Key_PageUp:
      return scroll_->triggerAction(QScrollBar::SliderPageStepSub);
    case Qt::Key_PageDown:
      return scroll_->triggerAction(QScrollBar::SliderPageStepAdd);
    default:
      QWidget::keyPressEvent(event);
  }
}

void TimelineView::mousePressEvent(QMouseEvent* event) {
  if (event->button() == Qt::BackButton || event->button() == Qt::ForwardButton)
    return session_.go_through_history(event->button() == Qt::ForwardButton);
  if (event->button() != Qt::LeftButton && event->button() != Qt::MiddleButton) return;
  const Scene now = scene();
  const QPoint point = event->pos();
  const bool selects = now.ruler.contains(point) || event->modifiers().testFlag(Qt::ShiftModifier);
  const Gesture gesture = now.overview.contains(point)   ? Gesture::overview
                          : is_at_label_edge(now, point) ? Gesture::widen_labels
                          : selects                      ? Gesture::select
                                                         : Gesture::pan;
  drag_ = {gesture, point, session_.view(), scroll_->value(),
           now.time_at(std::max(point.x(), now.tracks.left()))};
}

// A drag that starts inside the overview's frame moves the view. Any other drag chooses a new range.
void TimelineView::drag_in_overview(const Scene& scene, int x) {
  const timeline::Viewport whole = scene.whole();
  const Time start = whole.time_at(drag_->start.x() - scene.overview.left()),
             now = whole.time_at(x - scene.overview.left());
  const TimeRange view = drag_->view;
  const Duration slack = whole.pixel() * kDragThreshold;
  if (view != whole.range && start >= view.begin - slack && start <= view.end + slack) {
    session_.move_view({view.begin + (now - start), view.end + (now - start)});
  } else {
    session_.move_view(
        {std::max(std::min(start, now), whole.range.begin), std::min(std::max(start, now), whole.range.end)});
  }
}

void TimelineView::mouseMoveEvent(QMouseEvent* event) {
  const Scene now = scene();
  const QPoint point = event->pos();
  pointer_ = point;
  if (!drag_) {
    setCursor(now.ruler.contains(point)       ? Qt::IBeamCursor
              : is_at_label_edge(now, point)  ? Qt::SplitHCursor
              : now.flag_at(point) != nullptr ? Qt::PointingHandCursor
                                              : Qt::ArrowCursor);
    if (QToolTip::isVisible())
      QToolTip::showText(event->globalPosition().toPoint(),
                         as_tooltip(to_qt_lines(describe_point(now, point))), this);
    return;
  }
  const QPoint moved = point - drag_->start;
  drag_->has_moved = drag_->has_moved || moved.manhattanLength() >= kDragThreshold;
  if (!drag_->has_moved) return;
  if (drag_->gesture == Gesture::overview) {
    drag_in_overview(now, point.x());
  } else if (drag_->gesture == Gesture::widen_labels) {
    is_width_chosen_ = true;
    label_width_ = std::max(point.x() + 3, kNarrowestLabels);
    measure_rows();
  } else if (drag_->gesture == Gesture::select) {
    const Time time = std::clamp(now.time_at(point.x()), session_.bounds().begin, session_.bounds().end);
    selecting_ = {std::min(time, drag_->anchor), std::max(time, drag_->anchor)};
    update();
  } else {
    setCursor(Qt::ClosedHandCursor);
    scroll_->setValue(drag_->scroll - moved.y());
    session_.move_view(timeline::panned(drag_->view, -static_cast<double>(moved.x()) / now.view.width));
  }
}

void TimelineView::mouseReleaseEvent(QMouseEvent* event) {
  const auto drag = std::exchange(drag_, std::nullopt);
  const auto range = std::exchange(selecting_, std::nullopt);
  if (!drag) return;
  unsetCursor();
  update();
  if (range && range->begin < range->end) session_.select_range(*range);
  if (!drag->has_moved && event->button() == Qt::LeftButton) click(scene(), event->pos());
}

void TimelineView::click(const Scene& scene, QPoint point) {
  if (scene.ruler.contains(point)) return session_.select_range({});
  if (const Flag* flag = scene.flag_at(point)) return session_.set_focus(flag->focus, Follow::zoom);
  if (scene.overview.contains(point)) {
    const Time begin =
        scene.whole().time_at(point.x() - scene.overview.left()) - timeline::length(scene.view.range) / 2;
    return session_.jump_to({begin, begin + timeline::length(scene.view.range)});
  }
  const PlacedRow* placed = scene.row_at(point.y());
  if (placed == nullptr) return session_.set_focus(std::nullopt);
  const Row& row = *placed->row;
  current_key_ = row.key;
  if (row.is_heading()) return activate(row);
  if (row.kind == RowKind::curve || row.kind == RowKind::levels) return session_.set_focus(std::nullopt);
  if (scene.tracks.contains(point)) session_.inspect(scene.spot_at(*placed, point, kDragThreshold));
}

void TimelineView::mouseDoubleClickEvent(QMouseEvent* event) {
  const Scene now = scene();
  const PlacedRow* placed = now.row_at(event->pos().y());
  if (placed == nullptr || placed->row->is_heading() || now.tracks.contains(event->pos()))
    return mousePressEvent(event);
  list_.toggle_pinned(*placed->row);
  measure_rows();
}

void TimelineView::contextMenuEvent(QContextMenuEvent* event) {
  const Scene now = scene();
  const PlacedRow* placed = now.row_at(event->pos().y());
  if (placed == nullptr) return;
  // Copy the row, as the list may be rebuilt while the menu is open.
  const Row row = *placed->row;
  auto* menu = new QMenu(this);
  menu->setAttribute(Qt::WA_DeleteOnClose);
  if (!row.is_heading()) {
    menu->addAction(list_.is_pinned(row) ? "Unpin" : "Pin to the top", this, [this, row] {
      list_.toggle_pinned(row);
      measure_rows();
    });
  }
  current_key_ = row.key;
  for (const auto& [name, narrowed] : narrowings_of(row))
    menu->addAction(as_caption("Analyse only " + to_qt(name)), this,
                    [this, selection = narrowed] { session_.select(selection); });
  if (menu->isEmpty()) return menu->deleteLater();
  menu->popup(event->globalPos());
}

}  // namespace kreel::gui
