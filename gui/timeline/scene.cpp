#include "gui/timeline/scene.h"

namespace kreel::gui {

using timeline::RowKind;

const PlacedRow* Scene::row_at(int y) const {
  const auto found = std::ranges::find_if(rows, [&](const PlacedRow& placed) {
    return y >= placed.top && y < placed.top + placed.height && placed.is_pinned == (y < scrolling_top);
  });
  return found != rows.end() && y >= tracks.top() ? &*found : nullptr;
}

Lanes Scene::lanes_of(const PlacedRow& placed) const {
  const QRect inside(tracks.left(), placed.top + 2, tracks.width(), placed.height - 4);
  if (!session.trace()->outline.has_switches && placed.row->kind == RowKind::cpu) return {.events = inside};
  const int marks = inside.height() / 5;
  return {inside.adjusted(0, 0, 0, -marks - 1), inside.adjusted(0, inside.height() - marks, 0, 0)};
}

const timeline::TrackTile* Scene::tile_of(const timeline::Row& row) const {
  const timeline::TileCache& tiles = session.tiles();
  return row.kind == RowKind::thread ? tiles.for_thread(view.range, row.thread) : tiles.for_cpus(view.range);
}

bool Scene::is_on(const timeline::Row& row, timeline::Place place, Time time) const {
  if (row.kind == RowKind::cpu) return row.cpu == place.cpu;
  return row.kind == RowKind::thread && row.task.tid == place.tid &&
         session.survey()->tile->threads->find(place.tid, time) == row.thread;
}

QRectF Scene::box_of(const Flag& flag) const {
  constexpr double kNarrowest = 5;
  const double left = x_of(flag.focus.range->begin), width = x_of(flag.focus.range->end) - left;
  return {left - std::max(kNarrowest - width, 0.0) / 2, flags.top() + flag.lane * flag_height + 1.0,
          std::max(width, kNarrowest), flag_height - 2.0};
}

const Flag* Scene::flag_at(QPoint point) const {
  const Flag* topmost = nullptr;
  for (const Flag* flag : session.flags()) {
    if (flags.contains(point) && box_of(*flag).adjusted(-1, -1, 1, 1).contains(point)) topmost = flag;
  }
  return topmost;
}

}  // namespace kreel::gui
