#include "gui/timeline/scene.h"

namespace kreel::gui {

using timeline::RowKind;

std::vector<size_t> speeds_of(const Session& session, timeline::DiskId disk) {
  std::vector<size_t> speeds;
  for (size_t speed = timeline::kShortestOfSpeed.size(); speed-- > 0;) {
    if (!session.tracks()->tile->disk_tracks.track(disk, speed).empty()) speeds.push_back(speed);
  }
  return speeds;
}

bool has_calls(const Session& session, const timeline::Row& row) {
  return row.kind == RowKind::thread && (*session.tracks()->tile->threads)[row.thread].has_calls;
}

const PlacedRow* Scene::row_at(int y) const {
  const auto found = std::ranges::find_if(rows, [&](const PlacedRow& placed) {
    return y >= placed.top && y < placed.top + placed.height && placed.is_pinned == (y < scrolling_top);
  });
  return found != rows.end() && y >= tracks.top() ? &*found : nullptr;
}

Lanes Scene::lanes_of(const PlacedRow& placed) const {
  const QRect inside(tracks.left(), placed.top + 2, tracks.width(), placed.height - 4);
  if (!session.trace()->outline.has_switches && placed.row->kind == RowKind::cpu) return {.events = inside};
  const bool with_calls = has_calls(session, *placed.row);
  const int marks = with_calls ? 3 : inside.height() / 5;
  Lanes lanes{.spans = inside.adjusted(0, 0, 0, -marks - 1),
              .events = inside.adjusted(0, inside.height() - marks, 0, 0)};
  if (!with_calls) return lanes;
  const int states = session.trace()->outline.has_switches ? lanes.spans.height() / 2 : 0;
  lanes.calls = lanes.spans.adjusted(0, states + 1, 0, 0);
  lanes.spans.setHeight(states);
  return lanes;
}

std::vector<std::pair<size_t, QRect>> Scene::speed_lanes_of(const PlacedRow& placed) const {
  const std::vector<size_t> speeds = speeds_of(session, placed.row->disk);
  std::vector<std::pair<size_t, QRect>> lanes;
  for (int top = placed.top + 2; const size_t speed : speeds) {
    const int height = (placed.height - 4) / static_cast<int>(speeds.size());
    lanes.emplace_back(speed,
                       QRect(tracks.left(), std::exchange(top, top + height), tracks.width(), height - 1));
  }
  return lanes;
}

timeline::Spot Scene::spot_at(const PlacedRow& placed, QPoint point, int reach) const {
  const timeline::Row& row = *placed.row;
  timeline::Spot spot{{row.cpu, row.task.tid, row.disk}, time_at(point.x() + 0.5), view.pixel() * reach};
  if (row.kind == RowKind::disk) {
    for (const auto& [speed, box] : speed_lanes_of(placed)) {
      if (point.y() >= box.top() - 2) spot.speed = speed;
    }
    return spot;
  }
  const Lanes lanes = lanes_of(placed);
  if (!lanes.calls.isEmpty() && point.y() >= lanes.calls.top() - 1) spot.part = timeline::Part::call;
  if (point.y() >= lanes.events.top()) spot.part = timeline::Part::event;
  return spot;
}

QRect Scene::visible_part(const PlacedRow& placed) const {
  return QRect(tracks.left(), placed.top, tracks.width(), placed.height) &
         tracks.adjusted(0, placed.is_pinned ? 0 : scrolling_top - tracks.top(), 0, 0);
}

const timeline::TrackTile* Scene::tile_of(const timeline::Row& row) const {
  const timeline::TileCache& tiles = session.tiles();
  return row.kind == RowKind::thread ? tiles.for_thread(view.range, row.thread) : tiles.for_cpus(view.range);
}

bool Scene::is_on(const timeline::Row& row, timeline::Place place, Time time) const {
  if (row.kind == RowKind::cpu) return row.cpu == place.cpu;
  if (row.kind == RowKind::disk) return row.disk == place.disk;
  return row.kind == RowKind::thread && row.task.tid == place.tid &&
         session.tracks()->tile->threads->find(place.tid, time) == row.thread;
}

QRectF Scene::box_of(const Flag& flag) const {
  constexpr double kNarrowest = 5;
  const double left = x_of(flag.focus.range->begin), width = x_of(flag.focus.range->end) - left;
  return {left - std::max(kNarrowest - width, 0.0) / 2,
          flags.top() + (flag.focus.note ? flag_height : 0) + 1.0, std::max(width, kNarrowest),
          flag_height - 2.0};
}

const Flag* Scene::flag_at(QPoint point) const {
  const Flag* topmost = nullptr;
  for (const Flag* flag : session.flags()) {
    if (flags.contains(point) && box_of(*flag).adjusted(-1, -1, 1, 1).contains(point)) topmost = flag;
  }
  return topmost;
}

}  // namespace kreel::gui
