#include "gui/timeline/row_painter.h"

#include <QPainter>

#include "analyzer/timeline/pixel_columns.h"
#include "gui/look/plain_text.h"
#include "gui/timeline/gap_painter.h"
#include "gui/timeline/strip.h"

namespace kreel::gui {
namespace {

using namespace timeline;

constexpr int kIndent = 12;
constexpr double kNarrowestLabel = 28;
// Spans at least this many pixels wide are separated by a line.
constexpr double kNarrowestWithBorder = 4;

class RowPainter {
 public:
  RowPainter(QPainter& painter, const Scene& scene)
      : painter_(painter),
        scene_(scene),
        theme_(scene.session.theme()),
        outline_(scene.session.trace()->outline),
        ratio_(painter.device()->devicePixelRatioF()),
        ticks_(ruler_ticks(scene.view, painter.fontMetrics().averageCharWidth(), scene.session.origin(),
                           scene.session.ruler_clock())) {
    // Dim the other tasks only if the search matches a task. Otherwise it is for a function or an event.
    if (const Survey* survey = scene.session.survey(); survey != nullptr && !scene.session.search().empty()) {
      const ThreadTable& threads = *survey->tile->threads;
      for (uint32_t i = 0; i < threads.size() && !dims_unmatched_; ++i)
        dims_unmatched_ = is_searched(threads[ThreadId{i}].task);
    }
  }

  void paint(const PlacedRow& placed) {
    const Row& row = *placed.row;
    const int top = placed.is_pinned ? scene_.tracks.top() : scene_.scrolling_top;
    const QRect band(0, placed.top, scene_.tracks.right() + 1, placed.height);
    const QRect visible = band & QRect(0, top, band.width(), scene_.tracks.bottom() + 1 - top);
    painter_.setClipRect(visible);
    if (row.is_heading()) return paint_heading(row, band);
    painter_.fillRect(0, band.bottom(), band.width(), 1, mix(theme_.base, theme_.line, 0.45));
    paint_label(placed, band);

    const QRect box(scene_.tracks.left(), placed.top, scene_.tracks.width(), placed.height);
    painter_.setClipRect(visible & box);
    for (const Tick& tick : ticks_)
      painter_.fillRect(qRound(scene_.x_of(tick.time)), box.top(), 1, box.height(),
                        mix(theme_.base, theme_.line, 0.45));
    if (row.kind == RowKind::cpu) paint_cpu(row, scene_.lanes_of(placed));
    if (row.kind == RowKind::thread) paint_thread(row, scene_.lanes_of(placed));
    if (row.kind == RowKind::curve) return paint_curve(*row.curve, box.adjusted(0, 3, 0, -2));
    hatch(outline_.gaps, row, box);
    if (const Survey* survey = scene_.session.survey()) hatch(survey->damage, row, box);
  }

 private:
  bool is_searched(const Task& task) const {
    const std::string& search = scene_.session.search();
    return mentions(task.comm.view(), search) || search == std::to_string(raw(task.tid));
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
    if (row.key == "threads" && outline_.has_switches) paint_legend(band);
  }

  void paint_legend(const QRect& band) {
    const std::pair<const char*, QColor> entries[] = {{"asleep", theme_.asleep},
                                                      {"blocked (D)", theme_.states[2]},
                                                      {"waiting for a CPU", theme_.states[1]},
                                                      {"running", theme_.states[0]}};
    int right = band.right() - 8;
    for (const auto& [name, color] : entries) {
      const int left = right - painter_.fontMetrics().horizontalAdvance(name) - 2;
      if (left - 14 < scene_.tracks.left()) break;
      draw_fitted(painter_, QRect(left, band.top(), right - left, band.height()), name);
      painter_.fillRect(left - 13, band.center().y() - 3, 9, 9, color);
      right = left - 26;
    }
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
    const bool is_dimmed = dims_unmatched_ && row.kind == RowKind::thread && !is_searched(row.task);
    painter_.setPen(is_dimmed ? theme_.faint : theme_.text);
    draw_fitted(painter_, box, to_qt(row.label));
  }

  // Calls `fill(x, column)` for each pixel column in which the track has a slice.
  template <typename Fill>
  std::span<const Slice> paint_columns(const Track& track, const QRect& box, Fill fill) {
    if (box.isEmpty() || track.slices(scene_.view.range).empty()) return {};
    strip_.start(box.size(), ratio_);
    const auto slices = fill_columns(track, {scene_.view.range, strip_.width()}, columns_);
    for (size_t x = 0; x < columns_.size(); ++x) {
      if (columns_[x].is_known) fill(x, columns_[x]);
    }
    strip_.draw(painter_, box);
    return slices;
  }

  // Draws borders and labels on the exact slices that are wide enough. `describe` gives the text and colour.
  template <typename Describe>
  void label_slices(std::span<const Slice> slices, const QRect& box, Describe describe) {
    const auto narrowest =
        static_cast<double>(length(scene_.view.range).count()) / scene_.view.width * kNarrowestWithBorder;
    for (const Slice& slice : slices) {
      if (slice.is_merged || static_cast<double>(slice.duration().count()) < narrowest) continue;
      if (slice.shares == decltype(slice.shares){}) continue;
      const double left = std::max<double>(scene_.x_of(slice.begin), box.left() - 1);
      const double right = std::min<double>(scene_.x_of(slice.end), box.right() + 1);
      painter_.fillRect(static_cast<int>(left), box.top(), 1, box.height(), translucent(theme_.base, 150));
      if (right - left < kNarrowestLabel || box.height() < painter_.fontMetrics().ascent()) continue;
      const auto [text, color] = describe(slice);
      painter_.setPen(ink_on(color));
      draw_fitted(painter_, QRectF(left + 5, box.top() - 1, right - left - 7, box.height() + 2), to_qt(text));
    }
  }

  QColor task_color(const TrackTile& tile, uint32_t who) const {
    if (ThreadId{who} == ThreadId::none) return theme_.load;
    const Task& task = (*tile.threads)[ThreadId{who}].task;
    const bool is_dimmed =
        !scene_.session.selection().has_task(task) || (dims_unmatched_ && !is_searched(task));
    return is_dimmed ? theme_.asleep : theme_.series(static_cast<uint32_t>(raw(task.tid)));
  }

  void paint_load(const Track& track, const QRect& box, const TrackTile* tile) {
    const QRgb mixed = theme_.load.rgb();
    std::pair<uint32_t, QRgb> last{raw(ThreadId::none), mixed};
    const auto slices = paint_columns(track, box, [&](size_t x, const PixelColumn& column) {
      if (column.shares[0] == 0) return;
      const bool is_one = tile != nullptr && column.has_one_runner();
      if (is_one && column.who != last.first) last = {column.who, task_color(*tile, column.who).rgb()};
      strip_.fill(x, 0, strip_.height_of(column.shares[0]), is_one ? last.second : mixed);
    });
    if (tile == nullptr) return;
    label_slices(slices, box, [&](const Slice& slice) {
      const ThreadId id{slice.who};
      return std::pair(id != ThreadId::none ? task_label((*tile->threads)[id].task) : "",
                       task_color(*tile, slice.who));
    });
  }

  void paint_events(const Track& track, const QRect& box) {
    std::pair<uint32_t, QRgb> last{UINT32_MAX, 0};
    paint_columns(track, box, [&](size_t x, const PixelColumn& column) {
      if (column.who != last.first)
        last = {column.who, mix(theme_.series(column.who), theme_.text, 0.25).rgb()};
      strip_.fill(x, 0, strip_.height(), last.second);
    });
  }

  void paint_interrupts(const Track& track, const QRect& box, const QColor& color) {
    const QRgb rgb = color.rgb();
    paint_columns(track, box, [&](size_t x, const PixelColumn& column) {
      strip_.fill(x, strip_.height() - strip_.height_of(column.shares[0]), strip_.height(), rgb);
    });
  }

  void paint_cpu(const Row& row, const Lanes& lanes) {
    const TrackTile* tile = scene_.tile_of(row);
    const QRect main = lanes.spans.isEmpty() ? lanes.events : lanes.spans;
    if (tile == nullptr) return paint_load(outline_.load[raw(row.cpu)], main, nullptr);
    paint_load(tile->track(row.cpu, CpuLane::tasks), lanes.spans, tile);
    paint_events(tile->track(row.cpu, CpuLane::events), lanes.events);
    const QRect upper = main.adjusted(0, 0, 0, -main.height() * 2 / 3);
    paint_interrupts(tile->track(row.cpu, CpuLane::soft_irqs), upper, theme_.soft_irq);
    paint_interrupts(tile->track(row.cpu, CpuLane::hard_irqs), upper, theme_.hard_irq);
  }

  void paint_thread(const Row& row, const Lanes& lanes) {
    const TrackTile& tile = *scene_.tile_of(row);
    const std::array colors{theme_.states[0].rgb(), theme_.states[1].rgb(), theme_.states[2].rgb()};
    const QRgb asleep = theme_.asleep.rgb();
    const Track& states = tile.track(row.thread, ThreadLane::states);
    const auto slices = paint_columns(states, lanes.spans, [&](size_t x, const PixelColumn& column) {
      std::array<int, 3> heights{};
      for (size_t i = 0; i < heights.size(); ++i)
        heights[i] = column.shares[i] > 0 ? strip_.height_of(column.shares[i]) : 0;
      // If the bars do not fit, shorten the tallest, so that the shortest stays visible.
      *std::ranges::max_element(heights) -=
          std::max(heights[0] + heights[1] + heights[2] - strip_.height(), 0);
      strip_.fill(x, 0, strip_.height_of(0), asleep);
      int bottom = 0;
      for (size_t i = 0; i < heights.size(); bottom += heights[i++])
        strip_.fill(x, bottom, bottom + heights[i], colors[i]);
    });
    label_slices(slices, lanes.spans, [&](const Slice& slice) {
      const auto shade = static_cast<size_t>(std::ranges::find(kMeasuredStates, TaskState{slice.state}) -
                                             kMeasuredStates.begin());
      return std::pair(shade == 0 ? "CPU " + std::to_string(slice.who) : state_words(slice.state),
                       theme_.states[shade]);
    });
    paint_events(tile.track(row.thread, ThreadLane::events),
                 states.empty() ? lanes.spans | lanes.events : lanes.events);
  }

  void paint_curve(const Curve& curve, const QRect& box) {
    const auto points = curve.points(scene_.view.range);
    const double scale = (box.height() - 2) / std::max(curve.peak(), 1e-9);
    const QColor fill = mix(theme_.base, theme_.accent, 0.25);
    const auto paint_step = [&](int left, int right, double low, double high) {
      const int top = box.bottom() - 1 - qRound(high * scale), foot = box.bottom() - qRound(low * scale);
      painter_.fillRect(QRect(QPoint(left, top), QPoint(right, box.bottom())), fill);
      painter_.fillRect(QRect(QPoint(left, top), QPoint(right, foot)), theme_.accent);
    };
    const auto x_of = [&](size_t i) {
      return qRound(scene_.x_of(i < points.size() ? points[i].time : outline_.range.end));
    };
    for (size_t i = 0; i < points.size();) {
      const int x = x_of(i);
      double low = points[i == 0 ? 0 : i - 1].last, high = low;
      for (; i < points.size() && x_of(i) == x; ++i)
        low = std::min(low, points[i].low), high = std::max(high, points[i].high);
      paint_step(x, std::max(x, x_of(i) - 1), points[i - 1].last, points[i - 1].last);
      paint_step(x, x, low, high);
    }
    painter_.setPen(theme_.faint);
    const QString peak = "peak " + to_qt(curve.format(curve.peak()));
    const QRect label(box.left(), box.top() - 1, painter_.fontMetrics().horizontalAdvance(peak) + 10,
                      painter_.fontMetrics().height());
    painter_.fillRect(label, translucent(theme_.base, 200));
    draw_fitted(painter_, label, peak, Qt::AlignHCenter);
  }

  void hatch(const GapMap& gaps, const Row& row, const QRect& box) {
    if (row.kind == RowKind::thread) return paint_gaps(painter_, gaps.anywhere(), scene_.view, box, theme_);
    for (const Cpu cpu : {row.cpu, Cpu::none}) paint_gaps(painter_, gaps.on(cpu), scene_.view, box, theme_);
  }

  QPainter& painter_;
  const Scene& scene_;
  const Theme& theme_;
  const Outline& outline_;
  double ratio_;
  std::vector<Tick> ticks_;
  bool dims_unmatched_ = false;
  Strip strip_;
  std::vector<PixelColumn> columns_;
};

}  // namespace

void paint_rows(QPainter& painter, const Scene& scene) {
  RowPainter rows(painter, scene);
  for (const PlacedRow& placed : scene.rows) rows.paint(placed);
  painter.setClipping(false);
}

}  // namespace kreel::gui
