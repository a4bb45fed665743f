#include "gui/timeline/timeline_view.h"

#include <QLineEdit>
#include <QMenu>
#include <QPainter>
#include <QScrollBar>
#include <QToolTip>
#include <QWheelEvent>
#include <cmath>

#include "gui/look/plain_text.h"
#include "gui/timeline/scene_painter.h"
#include "gui/timeline/scene_tooltip.h"

namespace kreel::gui {
namespace {

using timeline::Row;
using timeline::RowKind;

constexpr int kScrollBarWidth = 12;
constexpr int kDragThreshold = 4;
constexpr double kZoomPerNotch = 1.3;
constexpr double kNotch = 120;
// Details are also loaded for this many rows above and below the visible ones.
constexpr size_t kNearRows = 40;

}  // namespace

TimelineView::TimelineView(Session& session)
    : session_(session), filter_(new QLineEdit(this)), scroll_(new QScrollBar(Qt::Vertical, this)) {
  setObjectName("timeline");
  setAccessibleName("Timeline");
  setAttribute(Qt::WA_OpaquePaintEvent);
  setMouseTracking(true);
  setFocusPolicy(Qt::StrongFocus);
  setMinimumSize(420, 160);
  filter_->setObjectName("track_filter");
  filter_->setPlaceholderText("Filter tracks");
  filter_->setClearButtonEnabled(true);
  connect(filter_, &QLineEdit::textChanged, this, &TimelineView::filter_rows);
  connect(filter_, &QLineEdit::returnPressed, this, [this] { setFocus(); });
  connect(scroll_, &QScrollBar::valueChanged, this, [this] { update(); });

  session.on({Change::trace}, [this] {
    list_ = {};
    drag_.reset();
    selecting_.reset();
    filter_->clear();
    scroll_->setValue(0);
  });
  session.on({Change::trace, Change::survey}, [this] { load_rows(); });
  session.on({Change::selection}, [this] { filter_rows(); });
  session.on({Change::focus, Change::survey}, [this] { reveal_focus(); });
  session.on({Change::picture}, [this] { fit_scroll_bar(); });
  session.on({Change::view, Change::search, Change::focus, Change::picture}, [this] { update(); });
}

void TimelineView::load_rows() {
  const timeline::Survey* survey = session_.survey();
  list_.set_content(session_.trace()->outline.cpus, survey);
  filter_rows();
}

void TimelineView::filter_rows() {
  list_.set_filter(filter_->text().trimmed().toStdString(), session_.selection());
  measure_rows();
}

int TimelineView::height_of(const Row& row) const {
  const int line = fontMetrics().height();
  if (row.kind == RowKind::curve) return line * 5 / 2;
  if (row.kind != RowKind::cpu) return row.is_heading() ? line + 6 : line + 8;
  const size_t cpus = session_.trace()->outline.cpus.size();
  return cpus <= 4 ? line * 5 / 2 : cpus <= 16 ? line + 12 : line + 3;
}

void TimelineView::measure_rows() {
  tops_.assign(1, 0);
  for (const Row* row : list_.scrolling()) tops_.push_back(tops_.back() + height_of(*row));
  fit_scroll_bar();
  update();
}

void TimelineView::fit_scroll_bar() {
  if (!session_.trace()) return;
  const Scene now = scene();
  const int room = std::max(height() - now.scrolling_top, 1);
  filter_->setGeometry(6, now.overview.top(), now.overview.left() - 14, now.overview.height() - 2);
  scroll_->setGeometry(width() - kScrollBarWidth, now.scrolling_top, kScrollBarWidth, room);
  scroll_->setRange(0, std::max(tops_.back() - room, 0));
  scroll_->setPageStep(room);
  scroll_->setSingleStep(fontMetrics().height() + 8);
  scroll_->setVisible(scroll_->maximum() > 0);
}

Scene TimelineView::scene() const {
  const int line = fontMetrics().height();
  const int left = std::min(fontMetrics().averageCharWidth() * 27, width() / 3);
  const int wide = std::max(width() - left - kScrollBarWidth, 1);
  int lanes = session_.survey() != nullptr && !session_.survey()->marks.empty() ? 1 : 0;
  for (const Flag* flag : session_.flags()) lanes = std::max(lanes, flag->lane + 1);
  Scene scene{.session = session_, .list = list_, .view = {session_.view(), wide}};
  scene.overview = {left, 5, wide, line + 13};
  scene.ruler = {left, scene.overview.bottom() + 1, wide, line + 7};
  scene.flag_height = line + 4;
  scene.flags = {left, scene.ruler.bottom() + 1, wide, lanes * scene.flag_height};
  int y = scene.flags.top() + scene.flags.height() + 1;
  scene.tracks = {left, y, wide, std::max(height() - y, 1)};
  for (const Row* row : list_.pinned()) {
    if (y + height_of(*row) > scene.tracks.top() + scene.tracks.height() * 2 / 3) break;
    y += scene.rows.emplace_back(PlacedRow{row, y, height_of(*row), true}).height;
  }
  scene.scrolling_top = y;
  y -= scroll_->value();
  auto i = static_cast<size_t>(std::ranges::upper_bound(tops_, scroll_->value()) - tops_.begin() - 1);
  for (; i < list_.scrolling().size() && y + tops_[i] < height(); ++i)
    scene.rows.push_back({list_.scrolling()[i], y + tops_[i], tops_[i + 1] - tops_[i]});
  scene.selected = selecting_;
  if (!selecting_ && session_.has_range()) scene.selected = session_.selected_range();
  return scene;
}

void TimelineView::reveal_focus() {
  const auto& focus = session_.focus();
  if (!focus || !focus->range || !session_.reveals_focus()) return;
  // If the focus was picked on a CPU's row, reveal that row and not the thread's.
  const bool prefers_cpu = focus->inspection ? !focus->inspection->place.is_thread() : !focus->is_about_task;
  const Row* row = prefers_cpu ? list_.find(focus->place.cpu) : nullptr;
  if (row == nullptr && session_.survey() != nullptr)
    row = list_.find(session_.survey()->tile->threads->find(focus->place.tid, focus->range->begin));
  if (row == nullptr) row = list_.find(focus->place.cpu);
  if (row == nullptr) return;
  list_.reveal(*row);
  measure_rows();
  const auto i = static_cast<size_t>(std::ranges::find(list_.scrolling(), row) - list_.scrolling().begin());
  if (i == list_.scrolling().size()) return;
  if (tops_[i] < scroll_->value() || tops_[i + 1] > scroll_->value() + scroll_->pageStep())
    scroll_->setValue(tops_[i] - scroll_->pageStep() / 2);
}

void TimelineView::ask_for_detail(const Scene& scene) {
  std::vector<timeline::ThreadId> shown;
  for (const PlacedRow& placed : scene.rows) {
    if (placed.row->kind == RowKind::thread) shown.push_back(placed.row->thread);
  }
  std::vector<timeline::ThreadId> near = shown;
  const auto& rows = list_.scrolling();
  const auto first = static_cast<size_t>(std::ranges::upper_bound(tops_, scroll_->value()) - tops_.begin());
  for (size_t i = first - std::min(first, kNearRows);
       i < std::min(rows.size(), first + scene.rows.size() + kNearRows); ++i) {
    if (rows[i]->kind == RowKind::thread) near.push_back(rows[i]->thread);
  }
  session_.load_details(scene.view, shown, std::move(near));
}

void TimelineView::paintEvent(QPaintEvent* /*event*/) {
  if (!session_.trace()) return;
  const Scene now = scene();
  QPainter painter(this);
  paint_scene(painter, now);
  ask_for_detail(now);
}

void TimelineView::resizeEvent(QResizeEvent* /*event*/) { fit_scroll_bar(); }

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

void TimelineView::keyPressEvent(QKeyEvent* event) {
  switch (event->key()) {
    case Qt::Key_Up:
      return scroll_->triggerAction(QScrollBar::SliderSingleStepSub);
    case Qt::Key_Down:
      return scroll_->triggerAction(QScrollBar::SliderSingleStepAdd);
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
  const Gesture gesture = now.overview.contains(point) ? Gesture::overview
                          : selects                    ? Gesture::select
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
  if (placed == nullptr || placed->row->kind == RowKind::curve) return session_.set_focus(std::nullopt);
  const Row& row = *placed->row;
  if (row.is_heading()) {
    list_.toggle_collapsed(row);
    measure_rows();
  } else if (scene.tracks.contains(point)) {
    session_.inspect({row.cpu, row.task.tid}, scene.time_at(point.x() + 0.5),
                     scene.view.pixel() * kDragThreshold, point.y() >= scene.lanes_of(*placed).events.top());
  }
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
  const auto add_filter = [&](const std::string& what, std::vector<Cpu> cpus, std::vector<Pid> pids) {
    menu->addAction(as_caption("Analyse only " + to_qt(what)), this, [=, this] {
      session_.select({.range = session_.selection().range, .cpus = cpus, .pids = pids});
    });
  };
  const Task& task = row.task;
  if (row.kind == RowKind::cpu) add_filter(row.label, {row.cpu}, {});
  if (raw(task.pid) > 0) add_filter("process " + std::to_string(raw(task.pid)), {}, {task.pid});
  if (row.kind == RowKind::thread && raw(task.tid) != raw(task.pid))
    add_filter(timeline::task_label(task), {}, {Pid{raw(task.tid)}});
  if (menu->isEmpty()) return menu->deleteLater();
  menu->popup(event->globalPos());
}

}  // namespace kreel::gui
