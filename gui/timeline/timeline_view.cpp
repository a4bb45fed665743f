#include "gui/timeline/timeline_view.h"

#include <QLineEdit>
#include <QPainter>
#include <QScrollBar>

#include "analyzer/timeline/activity.h"
#include "gui/look/plain_text.h"
#include "gui/timeline/scene_painter.h"

namespace kreel::gui {
namespace {

using timeline::Row;
using timeline::RowKind;

constexpr int kScrollBarWidth = 12;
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
  filter_->setToolTip(as_tooltip(
      "Several terms show the tracks that match any. A term that begins with - hides its tracks."));
  filter_->setClearButtonEnabled(true);
  connect(filter_, &QLineEdit::textChanged, this, &TimelineView::filter_rows);
  connect(filter_, &QLineEdit::returnPressed, this, [this] { setFocus(); });
  connect(scroll_, &QScrollBar::valueChanged, this, [this] { update(); });

  session.on({Change::trace}, [this] {
    // The list still points into the old trace's survey.
    list_.set_content({}, nullptr);
    list_.show_only({});
    if (session_.is_reloaded()) return;
    list_ = {};
    drag_.reset();
    selecting_.reset();
    current_key_.clear();
    widest_thread_ = 0;
    filter_->clear();
    scroll_->setValue(0);
  });
  session.on({Change::trace, Change::tracks}, [this] { load_rows(); });
  session.on({Change::selection}, [this] {
    filter_rows();
    if (!session_.selection().restricts_tasks()) return;
    const Row* row = current_row();
    row != nullptr ? scroll_to(*row) : scroll_to_first_thread();
  });
  session.on({Change::path}, [this] { show_path(); });
  session.on({Change::focus, Change::survey}, [this] { reveal_focus(); });
  session.on({Change::view, Change::search, Change::matches, Change::focus, Change::picture},
             [this] { update(); });
}

void TimelineView::load_rows() {
  const timeline::Outline& outline = session_.trace()->outline;
  list_.set_content(outline.cpus, session_.tracks(),
                    !outline.gaps.levels().empty() || !outline.gaps.bursts().empty());
  filter_rows();
}

void TimelineView::filter_rows() {
  list_.set_filter(filter_->text().trimmed().toStdString(), session_.selection());
  measure_rows();
}

void TimelineView::show_path() {
  std::set<timeline::ThreadId> threads;
  if (const auto& path = session_.path()) {
    threads.insert(path->waiter);
    for (const timeline::PathStep& step : path->steps) threads.insert(step.thread);
  }
  list_.show_only(std::move(threads));
  measure_rows();
  if (const Row* row = current_row()) scroll_to(*row);
}

void TimelineView::order_by_activity() {
  if (session_.tracks() == nullptr) return;
  list_.order_by(activity_in(*session_.tracks()->tile, session_.view()));
  measure_rows();
  scroll_to_first_thread();
}

void TimelineView::toggle_hiding_inactive() {
  if (session_.tracks() == nullptr) return;
  list_.hide_inactive(hides_inactive() ? std::vector<double>{}
                                       : activity_in(*session_.tracks()->tile, session_.view()));
  measure_rows();
  scroll_to_first_thread();
}

int TimelineView::height_of(const Row& row) const {
  const int line = fontMetrics().height();
  if (row.kind == RowKind::curve) return line * 5 / 2;
  if (row.kind == RowKind::disk)
    return 6 + (line + 1) * std::max(static_cast<int>(speeds_of(session_, row.disk).size()), 1);
  if (has_calls(session_, row)) return (session_.trace()->outline.has_switches ? 2 * line : line) + 9;
  if (row.kind != RowKind::cpu) return row.kind == RowKind::thread ? line + 8 : line + 6;
  const size_t cpus = session_.trace()->outline.cpus.size();
  return cpus <= 4 ? line * 5 / 2 : cpus <= 16 ? line + 12 : line + 3;
}

// Measuring text is slow, so only the first rows count. The width for threads only grows, so that the tracks
// do not jump back and forth with a filter.
void TimelineView::fit_labels() {
  constexpr size_t kMeasuredRows = 300;
  constexpr int kAroundALabel = 26;
  int widest = fontMetrics().averageCharWidth() * 24;
  for (const Row* row :
       std::span(list_.scrolling()).first(std::min(list_.scrolling().size(), kMeasuredRows))) {
    int& width = row->kind == RowKind::thread ? widest_thread_ : widest;
    if (!row->is_heading())
      width = std::max(width,
                       row->depth * kIndent + fontMetrics().horizontalAdvance(to_qt(row->label + row->note)));
  }
  label_width_ = std::max(widest, widest_thread_) + kAroundALabel;
}

void TimelineView::measure_rows() {
  if (!is_width_chosen_) fit_labels();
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
  const int left = std::min(label_width_, width() / (is_width_chosen_ ? 2 : 3));
  const int wide = std::max(width() - left - kScrollBarWidth, 1);
  Scene scene{.session = session_, .list = list_, .view = {session_.view(), wide}};
  scene.overview = {left, 5, wide, line + 13};
  scene.ruler = {left, scene.overview.bottom() + 1, wide, line + 7};
  scene.flag_height = line + 2;
  scene.flags = {left, scene.ruler.bottom() + 1, wide, 2 * scene.flag_height};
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
  for (const PlacedRow& placed : scene.rows) {
    if (placed.row->key == current_key_) scene.current = placed.row;
  }
  scene.selected = selecting_;
  if (!selecting_ && session_.has_range()) scene.selected = session_.selected_range();
  return scene;
}

void TimelineView::scroll_to(const Row& row) {
  const auto i = static_cast<size_t>(std::ranges::find(list_.scrolling(), &row) - list_.scrolling().begin());
  if (i == list_.scrolling().size()) return;
  if (tops_[i] < scroll_->value() || tops_[i + 1] > scroll_->value() + scroll_->pageStep())
    scroll_->setValue(tops_[i] - scroll_->pageStep() / 2);
}

void TimelineView::scroll_to_first_thread() {
  scroll_->setValue(0);
  const auto first = std::ranges::find(list_.scrolling(), RowKind::thread, &Row::kind);
  if (first != list_.scrolling().end()) scroll_to(**first);
}

void TimelineView::reveal_focus() {
  const auto& focus = session_.focus();
  if (!focus || !session_.reveals_focus()) return;
  // If the focus was picked on a CPU's row, reveal that row and not the thread's.
  const bool prefers_cpu = focus->inspection ? !focus->inspection->place.is_thread() : !focus->is_about_task;
  const Row* row = list_.find(focus->place.disk);
  if (row == nullptr && prefers_cpu) row = list_.find(focus->place.cpu);
  if (row == nullptr && session_.tracks() != nullptr)
    row = list_.find(session_.tracks()->tile->threads->find(
        focus->place.tid, focus->range.value_or(session_.selected_range()).begin));
  if (row == nullptr) row = list_.find(focus->place.cpu);
  if (row == nullptr) return;
  current_key_ = row->key;
  list_.reveal(*row);
  measure_rows();
  scroll_to(*row);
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

}  // namespace kreel::gui
