#include "gui/timeline/scene_painter.h"

#include <QPainter>
#include <cmath>

#include "analyzer/results/time_ranges.h"
#include "format/base/units.h"
#include "gui/look/plain_text.h"
#include "gui/timeline/gap_painter.h"
#include "gui/timeline/row_painter.h"

namespace kreel::gui {
namespace {

void paint_overview(QPainter& painter, const Scene& scene) {
  const Theme& theme = scene.session.theme();
  const timeline::Viewport whole = scene.whole();
  const QRect box = scene.overview;
  std::vector<double> counts;
  for (int x = 0; x < whole.width; ++x)
    counts.push_back(scene.session.density().within({whole.time_at(x), whole.time_at(x + 1)}));
  const double most = std::max(*std::ranges::max_element(counts), 1e-9);
  const auto span_of = [&](TimeRange range) {
    const auto x_of = [&](Time time) {
      return box.left() + qRound(std::clamp<double>(whole.x_of(time), 0, whole.width));
    };
    const int left = std::min(x_of(range.begin), box.right() - 2);
    return QRect(left, box.top(), std::max(x_of(range.end) - left, 3), box.height());
  };
  const QRect window = span_of(scene.view.range);
  painter.fillRect(window, theme.base);
  const QColor outside = mix(theme.window, theme.load, 0.45);
  for (int x = box.left(); const double count : counts) {
    // The square root keeps quiet periods visible beside a burst.
    const int height = count > 1e-6 ? 1 + qRound(std::sqrt(count / most) * (box.height() - 8)) : 0;
    painter.fillRect(x, box.bottom() + 1 - height, 1, height,
                     x >= window.left() && x <= window.right() ? theme.load : outside);
    ++x;
  }
  paint_gaps(painter, scene.session.trace()->outline.gaps.anywhere(), whole, box, theme);
  if (const auto* survey = scene.session.survey())
    paint_gaps(painter, survey->damage.anywhere(), whole, box, theme);
  for (const Flag* flag : scene.session.flags())
    painter.fillRect(span_of(*flag->focus.range).adjusted(0, 2, 0, 5 - box.height()),
                     theme.of(flag->severity));
  if (const timeline::Matches* matches = scene.session.matches()) {
    for (const timeline::Slice& slice : matches->anywhere().slices({}, whole.pixel()))
      painter.fillRect(span_of({slice.begin, slice.end}).adjusted(0, box.height() - 6, -1, 0), theme.match);
  }
  if (scene.selected) painter.fillRect(span_of(*scene.selected), translucent(theme.accent, 60));
  painter.setPen(scene.view.range == whole.range ? theme.line : theme.accent);
  painter.setBrush(Qt::NoBrush);
  painter.drawRect(window.adjusted(0, 0, -1, -1));
}

void paint_ruler(QPainter& painter, const Scene& scene) {
  const Theme& theme = scene.session.theme();
  const QRect box = scene.ruler;
  painter.setPen(scene.selected ? theme.accent : theme.faint);
  const QRect beside(9, box.top(), box.left() - 17, box.height());
  draw_fitted(painter, beside,
              to_qt(scene.selected ? format_duration(timeline::length(*scene.selected)) + " selected"
                                   : format_duration(timeline::length(scene.view.range)) + " of " +
                                         format_duration(timeline::length(scene.session.bounds()))));
  painter.setPen(theme.faint);
  for (int top = scene.flags.top(); const char* lane : {"Findings", "Notes and marks"})
    draw_fitted(painter,
                QRect(9, std::exchange(top, top + scene.flag_height), beside.width(), scene.flag_height),
                lane);
  for (const auto& tick : ruler_ticks(scene.view, painter.fontMetrics().averageCharWidth(),
                                      scene.session.origin(), scene.session.ruler_clock())) {
    const int x = qRound(scene.x_of(tick.time));
    painter.fillRect(x, box.top() + 5, 1, box.height() - 5, mix(theme.line, theme.faint, 0.5));
    const QString label = to_qt(tick.label);
    if (x + 5 + painter.fontMetrics().horizontalAdvance(label) <= box.right())
      draw_fitted(painter, QRect(x + 4, box.top(), box.right() - x, box.height()), label);
  }
}

void paint_user_marks(QPainter& painter, const Scene& scene, std::span<const timeline::UserMark> marks) {
  const Theme& theme = scene.session.theme();
  const auto first_from = [&](Time time) {
    return std::ranges::lower_bound(marks, time, {}, &timeline::UserMark::time);
  };
  for (auto mark = first_from(scene.view.range.begin);
       mark != marks.end() && mark->time < scene.view.range.end;) {
    const double x = std::floor(scene.x_of(mark->time));
    const auto next = std::max(mark + 1, first_from(scene.time_at(x + 2)));
    const double room = (next != marks.end() ? std::min<double>(scene.x_of(next->time), scene.flags.right())
                                             : scene.flags.right()) -
                        x - 3;
    const double width =
        std::min<double>(room, painter.fontMetrics().horizontalAdvance(to_qt(mark->text)) + 10);
    const QRectF label(x, scene.flags.top() + scene.flag_height + 1, std::max(width, 2.0),
                       scene.flag_height - 2);
    painter.fillRect(QRectF(x, label.top(), 1, scene.tracks.bottom() - label.top()),
                     translucent(theme.text, 110));
    painter.fillRect(label, theme.faint);
    painter.setPen(theme.base);
    draw_fitted(painter, label.adjusted(4, 0, -2, 0), to_qt(mark->text));
    mark = next;
  }
}

// Calls `paint(box)` for each row that the focus is on, with the box that its time range covers.
template <typename Paint>
void on_rows_of(QPainter& painter, const Scene& scene, const Focus& focus, Paint paint) {
  const double left = std::floor(scene.x_of(focus.range->begin)),
               right = std::ceil(scene.x_of(focus.range->end));
  for (const PlacedRow& placed : scene.rows) {
    if (!scene.is_on(*placed.row, focus.place, focus.range->begin)) continue;
    painter.save();
    painter.setClipRect(scene.visible_part(placed));
    paint(QRectF(left, placed.top, std::max(right - left, 1.0), placed.height));
    painter.restore();
  }
}

void paint_flag(QPainter& painter, const Scene& scene, const Flag& flag) {
  const Theme& theme = scene.session.theme();
  if (!scene.view.range.touches(flag.focus.range->begin, flag.focus.range->end)) return;
  const QColor color = flag.focus.note ? mix(theme.states[1], Qt::white, 0.35) : theme.of(flag.severity);
  const QRectF box = scene.box_of(flag) & scene.flags;
  painter.setPen(theme.window);
  painter.setBrush(color);
  painter.drawRoundedRect(box, 3, 3);
  painter.setPen(ink_on(color));
  if (box.width() > 30) {
    draw_fitted(painter, box.adjusted(6, 0, -3, 0), to_qt(flag.label));
  } else if (flag.focus.note) {
    painter.setPen(theme.text);
    draw_fitted(painter, box.translated(box.width() + 4, 0).adjusted(0, 0, 200, 0), to_qt(flag.label));
  }
  on_rows_of(painter, scene, flag.focus, [&](const QRectF& row) {
    painter.fillRect(QRectF(box.left(), row.top(), box.width(), 2), color);
  });
}

// The point at `time` on the thread's row if that is on the screen, or else on the CPU's row.
std::optional<QPointF> anchor_of(const Scene& scene, timeline::Place place, Time time) {
  std::optional<QPointF> anchor;
  for (const PlacedRow& placed : scene.rows) {
    const double y = placed.top + placed.height / 2.0;
    if ((placed.is_pinned || y >= scene.scrolling_top) && scene.is_on(*placed.row, place, time) &&
        (!anchor || placed.row->kind == timeline::RowKind::thread))
      anchor = QPointF(scene.x_of(time), y);
  }
  return anchor;
}

void paint_wakeup(QPainter& painter, const Scene& scene, const timeline::Wakeup& wakeup) {
  const Theme& theme = scene.session.theme();
  const Tid waker = wakeup.source == WakeSource::task ? wakeup.waker.tid : Tid::unknown;
  const auto to = anchor_of(scene, {wakeup.ran_on, wakeup.woken.tid}, wakeup.ran);
  if (!to) return;
  const QPointF from = anchor_of(scene, {wakeup.cpu, waker}, wakeup.time)
                           .value_or(QPointF(scene.x_of(wakeup.time), scene.tracks.top()));
  const QLineF back(*to, from);
  const auto barb = [&](double turn) { return *to + QLineF::fromPolar(9, back.angle() + turn).p2(); };
  for (const QPen& pen : {QPen(theme.base, 4), QPen(theme.text, 1.5)}) {
    painter.setPen(pen);
    painter.setBrush(pen.color());
    painter.drawLine(back);
    painter.drawEllipse(from, 2.5, 2.5);
    painter.drawPolygon(QPolygonF({*to, barb(22), barb(-22)}));
  }
}

void paint_focus(QPainter& painter, const Scene& scene, const Focus& focus) {
  const Theme& theme = scene.session.theme();
  if (focus.range->begin == focus.range->end) {
    const double x = std::floor(scene.x_of(focus.range->begin));
    painter.fillRect(QRectF(x, scene.tracks.top(), 1, scene.tracks.height()), translucent(theme.accent, 170));
  }
  on_rows_of(painter, scene, focus, [&](const QRectF& box) {
    painter.setPen(QPen(theme.text, 2));
    painter.setBrush(Qt::NoBrush);
    painter.drawRoundedRect(box.adjusted(-1, 1, 1, -1), 2, 2);
  });
}

// One line that runs under each step on its thread's row.
void paint_path(QPainter& painter, const Scene& scene, const timeline::CriticalPath& path) {
  const Theme& theme = scene.session.theme();
  std::map<timeline::ThreadId, QRect> lanes;
  for (const PlacedRow& placed : scene.rows) lanes[placed.row->thread] = scene.lanes_of(placed).spans;
  const auto first = std::ranges::lower_bound(path.steps, scene.view.range.begin, {},
                                              [](const timeline::PathStep& step) { return step.range.end; });
  QPolygonF line;
  for (auto step = first; step != path.steps.end() && step->range.begin < scene.view.range.end; ++step) {
    const auto lane = lanes.find(step->thread);
    const double left = scene.x_of(step->range.begin), right = scene.x_of(step->range.end);
    if (lane == lanes.end() || (!line.isEmpty() && right - line.back().x() < 0.5)) continue;
    line << QPointF(left, lane->second.bottom() + 2) << QPointF(right, lane->second.bottom() + 2);
  }
  for (const QPen& pen : {QPen(theme.base, 5), QPen(theme.critical, 2.5)}) {
    painter.setPen(pen);
    painter.drawPolyline(line);
  }
}

void paint_edges(QPainter& painter, const Scene& scene, TimeRange range, const QPen& pen) {
  if (!scene.view.range.touches(range.begin, range.end)) return;
  const double left = std::round(scene.x_of(range.begin)) + 0.5,
               right = std::round(scene.x_of(range.end)) + 0.5;
  const double top = scene.ruler.bottom();
  painter.setPen(pen);
  painter.drawPolyline(QPolygonF({QPointF(left, scene.tracks.bottom()),
                                  {left, top},
                                  {right, top},
                                  QPointF(right, scene.tracks.bottom())}));
}

// Fades the tracks outside the range, but not the headings.
void paint_selection(QPainter& painter, const Scene& scene, TimeRange range) {
  const Theme& theme = scene.session.theme();
  const int left = qRound(scene.x_of(range.begin)), right = qRound(scene.x_of(range.end));
  for (const PlacedRow& placed : scene.rows) {
    if (placed.row->is_heading()) continue;
    for (const QRect& outside : {QRect(left - 40'000, 0, 40'000, 20'000), QRect(right, 0, 40'000, 20'000)})
      painter.fillRect(outside & scene.visible_part(placed), translucent(theme.window, 150));
  }
  painter.fillRect(QRect(left, scene.ruler.top(), right - left, scene.ruler.height()),
                   translucent(theme.accent, 45));
  paint_edges(painter, scene, range, QPen(theme.accent, 1));
}

}  // namespace

void paint_scene(QPainter& painter, const Scene& scene) {
  const Session& session = scene.session;
  const Theme& theme = session.theme();
  const int width = painter.window().width();
  painter.fillRect(0, 0, width, scene.tracks.top(), theme.window);
  painter.fillRect(0, scene.tracks.top(), width, scene.tracks.height(), theme.base);
  paint_overview(painter, scene);
  paint_ruler(painter, scene);
  paint_rows(painter, scene);
  painter.fillRect(0, scene.tracks.top() - 1, width, 1, theme.line);
  if (scene.scrolling_top > scene.tracks.top())
    painter.fillRect(0, scene.scrolling_top - 1, width, 1, theme.faint);
  painter.setPen(theme.faint);
  if (scene.rows.empty())
    draw_fitted(painter, scene.tracks, "No track matches the filter.", Qt::AlignHCenter);

  painter.setClipRect(scene.ruler | scene.tracks);
  painter.setRenderHint(QPainter::Antialiasing);
  if (session.tracks() != nullptr) paint_user_marks(painter, scene, session.tracks()->marks);
  for (const Flag* flag : session.flags()) paint_flag(painter, scene, *flag);
  if (scene.selected) paint_selection(painter, scene, *scene.selected);
  if (session.held())
    paint_edges(painter, scene, intersection(session.held()->range, session.bounds()),
                QPen(theme.text, 1, Qt::DashLine));
  if (session.focus() && session.focus()->range) paint_focus(painter, scene, *session.focus());
  painter.setClipRect(scene.tracks);
  if (session.path()) paint_path(painter, scene, *session.path());
  for (const timeline::Wakeup& wakeup : session.wakeups()) paint_wakeup(painter, scene, wakeup);
}

}  // namespace kreel::gui
