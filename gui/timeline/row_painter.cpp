#include "gui/timeline/row_painter.h"

#include <QPainter>

#include "gui/look/plain_text.h"
#include "gui/timeline/gap_painter.h"
#include "gui/timeline/lane_painter.h"

namespace kreel::gui {
namespace {

using namespace timeline;
using timeline::Row;

class RowPainter {
 public:
  RowPainter(QPainter& painter, const Scene& scene)
      : painter_(painter),
        scene_(scene),
        theme_(scene.session.theme()),
        outline_(scene.session.trace()->outline),
        lanes_(painter, scene),
        ticks_(ruler_ticks(scene.view, painter.fontMetrics().averageCharWidth(), scene.session.origin(),
                           scene.session.ruler_clock())) {}

  void paint(const PlacedRow& placed) {
    const Row& row = *placed.row;
    const int top = placed.is_pinned ? scene_.tracks.top() : scene_.scrolling_top;
    const QRect band(0, placed.top, scene_.tracks.right() + 1, placed.height);
    const QRect visible = band & QRect(0, top, band.width(), scene_.tracks.bottom() + 1 - top);
    painter_.setClipRect(visible);
    row.is_heading() ? paint_heading(row, band) : paint_track(placed, band);
    painter_.setClipRect(visible);
    if (&row == scene_.current) painter_.fillRect(0, band.top(), 3, band.height(), theme_.accent);
  }

 private:
  void paint_track(const PlacedRow& placed, const QRect& band) {
    const Row& row = *placed.row;
    const QColor faint_line = mix(theme_.base, theme_.line, 0.45);
    if (&row == scene_.current)
      painter_.fillRect(0, band.top(), scene_.tracks.left(), band.height(),
                        mix(theme_.base, theme_.accent, 0.12));
    painter_.fillRect(0, band.bottom(), band.width(), 1, faint_line);
    painter_.fillRect(scene_.tracks.left() - 1, band.top(), 1, band.height(), theme_.line);
    paint_label(placed, band);

    const QRect box(scene_.tracks.left(), placed.top, scene_.tracks.width(), placed.height);
    painter_.setClipRect(scene_.visible_part(placed));
    for (const Tick& tick : ticks_)
      painter_.fillRect(qRound(scene_.x_of(tick.time)), box.top(), 1, box.height(), faint_line);
    lanes_.paint(placed);
    const Survey* survey = scene_.session.tracks();
    if (survey != nullptr && survey->reached && row.kind >= RowKind::disk)
      paint_unread(*survey->reached, box);
    if (row.kind == RowKind::curve || row.kind == RowKind::levels) return;
    hatch(outline_.gaps, row, box);
    if (survey != nullptr) hatch(survey->damage, row, box);
  }

  void paint_unread(Time reached, const QRect& box) {
    const QRect unread = QRect(qRound(scene_.x_of(reached)), box.top(), 20'000, box.height() - 1) & box;
    painter_.fillRect(unread, theme_.window);
    painter_.setPen(mix(theme_.window, theme_.faint, 0.6));
    draw_fitted(painter_, unread.adjusted(8, 0, 0, 0), "still being read");
  }

  void paint_heading(const Row& row, const QRect& band) {
    const bool is_section = row.kind == RowKind::section;
    painter_.fillRect(band, is_section ? theme_.window : mix(theme_.base, theme_.window, 0.55));
    const QPointF centre(11 + row.depth * kIndent, band.center().y() + 1);
    const QPolygonF closed({{-2, -4}, {3, 0}, {-2, 4}}), open({{-4, -2}, {4, -2}, {0, 3}});
    painter_.save();
    painter_.setRenderHint(QPainter::Antialiasing);
    painter_.setPen(Qt::NoPen);
    painter_.setBrush(theme_.faint);
    painter_.drawPolygon((scene_.list.is_collapsed(row) ? closed : open).translated(centre));
    QFont font = painter_.font();
    font.setBold(is_section);
    painter_.setFont(font);
    painter_.setPen(theme_.text);
    QRectF box(centre.x() + 10, band.top(), band.width() / 2.0, band.height());
    draw_fitted(painter_, box, to_qt(row.label));
    box.translate(painter_.fontMetrics().horizontalAdvance(to_qt(row.label)) + 10, 0);
    painter_.restore();
    painter_.setPen(theme_.faint);
    draw_fitted(painter_, box, to_qt(row.note));
    if (row.key == "threads") paint_legend(band);
  }

  void paint_legend(const QRect& band) {
    std::vector<std::pair<const char*, QBrush>> entries;
    if (outline_.has_switches) {
      entries = {{"running", theme_.states[0]}, {"wait for CPU", theme_.states[1]},
                 {"lock", theme_.lock},         {"storage", theme_.storage},
                 {"memory", theme_.memory},     {"other block", theme_.states[2]},
                 {"asleep", theme_.asleep}};
    }
    if (!outline_.gaps.levels().empty())
      entries.emplace_back("sampled", QBrush(theme_.states[0], Qt::Dense4Pattern));
    entries.emplace_back("event", QBrush(theme_.hatch, Qt::VerPattern));
    for (int left = scene_.tracks.left() + 4; const auto& [name, brush] : entries) {
      const int width = painter_.fontMetrics().horizontalAdvance(name) + 2;
      if (left + 13 + width > band.right()) break;
      painter_.setBrushOrigin(left + 1, 0);
      painter_.fillRect(left, band.center().y() - 3, 9, 9, brush);
      draw_fitted(painter_, QRect(left + 13, band.top(), width, band.height()), name);
      left += width + 24;
    }
    painter_.setBrushOrigin(0, 0);
  }

  void paint_label(const PlacedRow& placed, const QRect& band) {
    const Row& row = *placed.row;
    const int left = placed.is_pinned ? 21 : 9 + row.depth * kIndent;
    QRectF box(left, band.top(), scene_.tracks.left() - left - 8, band.height());
    if (placed.is_pinned) painter_.fillRect(8, band.center().y() - 2, 6, 6, theme_.accent);
    painter_.setPen(theme_.faint);
    draw_fitted(painter_, box, to_qt(row.note), Qt::AlignRight);
    if (!row.note.empty())
      box.adjust(0, 0, -painter_.fontMetrics().horizontalAdvance(to_qt(row.note)) - 6, 0);
    for (const auto& [speed, lane] : row.kind == RowKind::disk ? scene_.speed_lanes_of(placed)
                                                               : decltype(scene_.speed_lanes_of(placed)){}) {
      const auto milliseconds =
          std::chrono::duration_cast<std::chrono::milliseconds>(kShortestOfSpeed[speed]).count();
      draw_fitted(painter_, QRectF(box.left(), lane.top(), box.width(), lane.height()),
                  speed == 0 ? QString("under 1 ms") : QString("from %1 ms").arg(milliseconds),
                  Qt::AlignRight);
    }
    const bool is_dimmed = row.kind == RowKind::thread && lanes_.is_passed_over(row.task);
    painter_.setPen(is_dimmed ? theme_.faint : theme_.text);
    draw_fitted(painter_, box, to_qt(row.label));
  }

  void hatch(const GapMap& gaps, const Row& row, const QRect& box) {
    if (row.kind != RowKind::cpu) return paint_gaps(painter_, gaps.anywhere(), scene_.view, box, theme_);
    for (const Cpu cpu : {row.cpu, Cpu::none}) paint_gaps(painter_, gaps.on(cpu), scene_.view, box, theme_);
  }

  QPainter& painter_;
  const Scene& scene_;
  const Theme& theme_;
  const Outline& outline_;
  LanePainter lanes_;
  std::vector<Tick> ticks_;
};

}  // namespace

void paint_rows(QPainter& painter, const Scene& scene) {
  RowPainter rows(painter, scene);
  for (const PlacedRow& placed : scene.rows) rows.paint(placed);
  painter.setClipping(false);
}

}  // namespace kreel::gui
