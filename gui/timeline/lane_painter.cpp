#include "gui/timeline/lane_painter.h"

#include "analyzer/models/disks/block_request.h"
#include "analyzer/models/syscalls/system_calls.h"
#include "gui/look/plain_text.h"
#include "gui/session/words.h"

namespace kreel::gui {
namespace {

using namespace timeline;
using timeline::Row;

constexpr double kNarrowestLabel = 28;
// Spans at least this many pixels wide are separated by a line.
constexpr double kNarrowestWithBorder = 4;

}  // namespace

LanePainter::LanePainter(QPainter& painter, const Scene& scene)
    : painter_(painter),
      scene_(scene),
      theme_(scene.session.theme()),
      outline_(scene.session.trace()->outline) {
  // Dim the other tasks only if the search matches a task. Otherwise it is for a function or an event.
  if (const Survey* survey = scene.session.tracks(); survey != nullptr && !scene.session.search().empty()) {
    const ThreadTable& threads = *survey->tile->threads;
    for (uint32_t i = 0; i < threads.size() && !dims_unmatched_; ++i)
      dims_unmatched_ = is_searched(threads[ThreadId{i}].task);
  }
}

bool LanePainter::is_searched(const Task& task) const {
  const std::string& search = scene_.session.search();
  return mentions(task.comm.view(), search) || search == std::to_string(raw(task.tid));
}

void LanePainter::paint(const PlacedRow& placed) {
  const Row& row = *placed.row;
  const QRect box(scene_.tracks.left(), placed.top, scene_.tracks.width(), placed.height);
  if (row.kind == RowKind::levels) paint_levels(box.adjusted(0, 2, 0, -3));
  if (row.kind == RowKind::cpu) paint_cpu(row, scene_.lanes_of(placed));
  if (row.kind == RowKind::disk) paint_disk(placed);
  if (row.kind == RowKind::thread) paint_thread(row, scene_.lanes_of(placed));
  if (row.kind == RowKind::curve) paint_curve(*row.curve, box.adjusted(0, 3, 0, -2));
}

template <typename Fill>
LanePainter::Slices LanePainter::paint_columns(const Track& track, const QRect& box, Fill fill) {
  if (box.isEmpty() || track.slices(scene_.view.range).empty()) return {};
  strip_.start(box.size(), painter_.device()->devicePixelRatioF());
  const auto slices = fill_columns(track, {scene_.view.range, strip_.width()}, columns_);
  for (size_t x = 0; x < columns_.size(); ++x) {
    if (columns_[x].is_known) fill(x, columns_[x]);
  }
  strip_.draw(painter_, box);
  return slices;
}

void LanePainter::label_slices(Slices slices, const QRect& box,
                               const std::function<Label(const Slice&)>& describe) {
  const auto narrowest =
      static_cast<double>(length(scene_.view.range).count()) / scene_.view.width * kNarrowestWithBorder;
  for (const Slice& slice : slices) {
    if (slice.is_merged || static_cast<double>(slice.duration().count()) < narrowest) continue;
    const double left = std::max<double>(scene_.x_of(slice.begin), box.left() - 1);
    const double right = std::min<double>(scene_.x_of(slice.end), box.right() + 1);
    if (slice.shares != decltype(slice.shares){})
      painter_.fillRect(static_cast<int>(left), box.top(), 1, box.height(), translucent(theme_.base, 150));
    if (right - left < kNarrowestLabel || box.height() < painter_.fontMetrics().ascent()) continue;
    const Label label = describe(slice);
    const QRectF room(left + 5, box.top() - 1, right - left - 7, box.height() + 2);
    const auto fits = [&](const QString& text) {
      return painter_.fontMetrics().horizontalAdvance(text) <= room.width();
    };
    QString text = to_qt(label.text);
    if (label.is_phrase && !fits(text))
      text = text.startsWith("waiting for CPU") ? "waiting"
                                                : text.remove("waiting for a ").remove("waiting for the ");
    painter_.setPen(label.ink);
    if (!label.is_phrase || fits(text)) draw_fitted(painter_, room, text);
  }
}

QColor LanePainter::task_color(const TrackTile& tile, uint32_t who) const {
  if (ThreadId{who} == ThreadId::none) return theme_.load;
  const Task& task = (*tile.threads)[ThreadId{who}].task;
  const bool is_dimmed = !scene_.session.selection().has_task(task) || is_passed_over(task);
  return is_dimmed ? theme_.asleep : theme_.series(static_cast<uint32_t>(raw(task.tid)));
}

void LanePainter::paint_load(const Track& track, const QRect& box, const TrackTile* tile, bool is_sampled) {
  // Where some tasks are picked out, a pixel has their colour only for the part that they certainly ran.
  const bool picks_out = tile != nullptr && (dims_unmatched_ || scene_.session.selection().restricts_tasks());
  const QRgb mixed = (picks_out ? theme_.asleep : theme_.load).rgb();
  std::pair<uint32_t, QRgb> last{raw(ThreadId::none), mixed};
  const auto slices = paint_columns(track, box, [&](size_t x, const PixelColumn& column) {
    if (column.shares[0] == 0) return;
    const bool is_one = tile != nullptr && (picks_out ? column.who_share > 0 : column.has_one_runner());
    if (is_one && column.who != last.first) last = {column.who, task_color(*tile, column.who).rgb()};
    const auto fill = [&](float share, QRgb color) {
      is_sampled ? strip_.fill_dotted(x, strip_.height_of(share), color)
                 : strip_.fill(x, 0, strip_.height_of(share), color);
    };
    fill(column.shares[0], is_one && !picks_out ? last.second : mixed);
    if (is_one && picks_out) fill(column.who_share, last.second);
  });
  if (tile == nullptr) return;
  label_slices(slices, box, [&](const Slice& slice) {
    const ThreadId id{slice.who};
    return Label{id != ThreadId::none ? task_label((*tile->threads)[id].task) : "",
                 is_sampled ? theme_.text : ink_on(task_color(*tile, slice.who))};
  });
}

void LanePainter::paint_ticks(const Track& track, const QRect& box, const QColor& color) {
  paint_columns(track, box, [&, rgb = color.rgb()](size_t x, const PixelColumn&) {
    strip_.fill(x, 0, strip_.height(), rgb);
  });
}

void LanePainter::paint_interrupts(const Track& track, const QRect& box, const QColor& color) {
  paint_columns(track, box, [&, rgb = color.rgb()](size_t x, const PixelColumn& column) {
    strip_.fill(x, strip_.height() - strip_.height_of(column.shares[0]), strip_.height(), rgb);
  });
}

void LanePainter::paint_named(const Track& track, const QRect& box,
                              const std::function<std::string(uint32_t)>& name_of,
                              const std::function<QColor(uint32_t)>& color_of, bool is_rare) {
  const QRgb mixed = theme_.load.rgb();
  std::pair<uint32_t, QRgb> last{UINT32_MAX, mixed};
  const auto slices = paint_columns(track, box, [&](size_t x, const PixelColumn& column) {
    if (column.has_one_runner() && column.who != last.first) last = {column.who, color_of(column.who).rgb()};
    strip_.fill(x, 0, strip_.height_of(is_rare ? 1 : column.shares[0]),
                column.has_one_runner() ? last.second : mixed);
  });
  label_slices(slices, box,
               [&](const Slice& slice) { return Label{name_of(slice.who), ink_on(color_of(slice.who))}; });
}

void LanePainter::paint_cpu(const Row& row, const Lanes& lanes) {
  const TrackTile* tile = scene_.tile_of(row);
  const QRect main = lanes.spans.isEmpty() ? lanes.events : lanes.spans;
  if (tile == nullptr) return paint_load(outline_.load[raw(row.cpu)], main, nullptr);
  paint_load(tile->track(row.cpu, CpuLane::samples), lanes.spans, tile, /*is_sampled=*/true);
  paint_load(tile->track(row.cpu, CpuLane::tasks), lanes.spans, tile);
  paint_ticks(tile->track(row.cpu, CpuLane::events), lanes.events, tick_color());
  const QRect upper = main.adjusted(0, 0, 0, -main.height() * 2 / 3);
  paint_interrupts(tile->track(row.cpu, CpuLane::soft_irqs), upper, theme_.soft_irq);
  paint_interrupts(tile->track(row.cpu, CpuLane::hard_irqs), upper, theme_.hard_irq);
  if (const Matches* matches = scene_.session.matches())
    paint_ticks(matches->on(row.cpu), lanes.events.adjusted(0, -4, 0, 1), theme_.match);
  const Survey* survey = scene_.session.tracks();
  if (survey == nullptr || tile != survey->tile.get() || !survey->reached) return;
  // The index shows the load where the draft has not come yet.
  painter_.save();
  painter_.setClipRect(QRect(QPoint(qRound(scene_.x_of(*survey->reached)), main.top()), main.bottomRight()),
                       Qt::IntersectClip);
  if (*survey->reached < scene_.view.range.end) paint_load(outline_.load[raw(row.cpu)], main, nullptr);
  painter_.restore();
}

void LanePainter::paint_states(const Track& states, const QRect& box) {
  std::array colors{theme_.states[0].rgb(), theme_.states[1].rgb(), theme_.states[2].rgb()};
  const QRgb asleep = theme_.asleep.rgb();
  const auto slices = paint_columns(states, box, [&](size_t x, const PixelColumn& column) {
    std::array<int, 3> heights{};
    for (size_t i = 0; i < heights.size(); ++i)
      heights[i] = column.shares[i] > 0 ? strip_.height_of(column.shares[i]) : 0;
    // If the bars do not fit, shorten the tallest, so that the shortest stays visible.
    *std::ranges::max_element(heights) -= std::max(heights[0] + heights[1] + heights[2] - strip_.height(), 0);
    if (heights[2] > 0) colors[2] = theme_.of(column.kind).rgb();
    strip_.fill(x, 0, strip_.height_of(0), asleep);
    int bottom = 0;
    for (size_t i = 0; i < heights.size(); bottom += heights[i++])
      strip_.fill(x, bottom, bottom + heights[i], colors[i]);
  });
  label_slices(slices, box, [&](const Slice& slice) -> Label {
    if (slice.state == TaskState::running)
      return {"CPU " + std::to_string(slice.who), ink_on(theme_.states[0]), true};
    if (slice.state == TaskState::runnable) return {state_words(slice), ink_on(theme_.states[1]), true};
    if (slice.shares[2] > 0) return {state_words(slice), ink_on(theme_.of(slice.kind())), true};
    const bool is_explained = slice.kind() >= TimeKind::network && slice.kind() <= TimeKind::child;
    return {is_explained ? state_words(slice) : "", theme_.faint, true};
  });
}

void LanePainter::paint_thread(const Row& row, const Lanes& lanes) {
  const TrackTile& tile = *scene_.tile_of(row);
  const Track &states = tile.track(row.thread, ThreadLane::states),
              &samples = tile.track(row.thread, ThreadLane::samples);
  paint_columns(samples, lanes.spans,
                [&, running = theme_.states[0].rgb()](size_t x, const PixelColumn& column) {
                  strip_.fill_dotted(x, strip_.height_of(column.shares[0]), running);
                });
  paint_states(states, lanes.spans);
  const CallNames& names = *tile.call_names;
  paint_named(
      tile.track(row.thread, ThreadLane::calls), lanes.calls, [&](uint32_t call) { return names[call]; },
      [&](uint32_t call) {
        if (is_idle_call(names[call])) return mix(theme_.asleep, theme_.base, 0.35);
        return mix(theme_.series(std::hash<std::string>{}(names[call])), theme_.base, 0.25);
      });
  const bool has_only_events = states.empty() && samples.empty() && lanes.calls.isEmpty();
  paint_ticks(tile.track(row.thread, ThreadLane::events),
              has_only_events ? lanes.spans | lanes.events : lanes.events, tick_color());
  if (const Matches* matches = scene_.session.matches())
    paint_ticks(matches->by_thread[raw(row.thread)], lanes.events.adjusted(0, -3, 0, 1), theme_.match);
}

void LanePainter::paint_disk(const PlacedRow& placed) {
  const TrackTile* tile = scene_.tile_of(*placed.row);
  // A tile that was read before the survey has numbered the disks in its own way.
  const TrackTile& source = scene_.session.survey() != nullptr ? *tile : *scene_.session.tracks()->tile;
  for (const auto& [speed, box] : scene_.speed_lanes_of(placed)) {
    paint_named(
        source.disk_tracks.track(placed.row->disk, speed), box,
        [](uint32_t operation) { return std::string(to_string(static_cast<BlockOperation>(operation))); },
        [&](uint32_t operation) {
          return mix(theme_.storage, theme_.base, operation == raw(BlockOperation::write) ? 0 : 0.5);
        },
        /*is_rare=*/speed > 0);
  }
}

void LanePainter::paint_levels(const QRect& box) {
  const auto paint_stretch = [&](TimeRange range, double strength, const QString& name) {
    const QRectF area = QRectF(QPointF(scene_.x_of(range.begin), box.top()),
                               QPointF(scene_.x_of(range.end), box.bottom() + 1)) &
                        box;
    const QColor color = mix(theme_.base, theme_.accent, strength);
    painter_.fillRect(area, color);
    painter_.setPen(ink_on(color));
    if (area.width() > kNarrowestLabel) draw_fitted(painter_, area.adjusted(5, -1, -2, 1), name);
  };
  Time reached = outline_.range.begin;
  for (const Slice& slice : outline_.gaps.levels().slices(scene_.view.range, scene_.view.pixel())) {
    paint_stretch({std::exchange(reached, slice.end), slice.begin}, 0.6, "full");
    const bool is_floor = slice.who == raw(GapReason::floor);
    paint_stretch({slice.begin, slice.end}, is_floor ? 0.12 : 0.32,
                  is_floor ? "floor: samples only" : "long waits, and samples");
  }
  paint_stretch({reached, outline_.range.end}, 0.6, "full");
  paint_named(
      outline_.gaps.bursts(), box, [](uint32_t) { return std::string("burst"); },
      [&](uint32_t) { return theme_.warning; }, /*is_rare=*/true);
}

// The row spans the curve's lowest value to its peak, or else a small change in a large value would not show.
void LanePainter::paint_curve(const Curve& curve, const QRect& box) {
  const auto points = curve.points(scene_.view.range);
  const double base = curve.peak() > curve.lowest() ? curve.lowest() : 0;
  const double scale = (box.height() - 2) / std::max(curve.peak() - base, 1e-9);
  const QColor fill = mix(theme_.base, theme_.accent, 0.25);
  const auto paint_step = [&](int left, int right, double low, double high) {
    const int top = box.bottom() - 1 - qRound((high - base) * scale),
              foot = box.bottom() - qRound((low - base) * scale);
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
  const QString span = to_qt(curve.format(base) + " to " + curve.format(curve.peak()));
  const QRect label(box.left(), box.top() - 1, painter_.fontMetrics().horizontalAdvance(span) + 10,
                    painter_.fontMetrics().height());
  painter_.fillRect(label, translucent(theme_.base, 200));
  draw_fitted(painter_, label, span, Qt::AlignHCenter);
}

}  // namespace kreel::gui
