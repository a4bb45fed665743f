// The layout of one picture of the timeline. Painting, tooltips and clicks all use it.
#pragma once

#include <QRect>

#include "analyzer/timeline/row_list.h"
#include "gui/look/analyzer_names.h"
#include "gui/session/session.h"

namespace kreel::gui {

// For each level of a row's depth, in pixels.
inline constexpr int kIndent = 12;

struct PlacedRow {
  const timeline::Row* row = nullptr;
  int top = 0;
  int height = 0;
  bool is_pinned = false;
};

// The parts of a CPU's or a thread's row. Any may be empty.
struct Lanes {
  QRect spans;
  QRect calls;
  QRect events;
};

// The speeds of which a disk had any request, the slowest first.
std::vector<size_t> speeds_of(const Session& session, timeline::DiskId disk);
bool has_calls(const Session& session, const timeline::Row& row);

struct Scene {
  const Session& session;
  const timeline::RowList& list;
  timeline::Viewport view;
  // These are stacked from top to bottom, to the right of the labels.
  QRect overview, ruler, flags, tracks;
  int flag_height = 0;    // of each of the two lanes of flags: findings, and then notes and marks
  int scrolling_top = 0;  // below the pinned rows
  std::vector<PlacedRow> rows;
  std::optional<TimeRange> selected;
  const timeline::Row* current = nullptr;  // where the keys act

  // The result is clamped to 10,000 pixels beyond either edge of the view.
  double x_of(Time time) const { return tracks.left() + std::clamp(view.x_of(time), -1e4, view.width + 1e4); }
  Time time_at(double x) const { return view.time_at(x - tracks.left()); }
  // The overview's viewport, which shows the whole trace.
  timeline::Viewport whole() const { return {session.bounds(), view.width}; }

  const PlacedRow* row_at(int y) const;
  Lanes lanes_of(const PlacedRow& placed) const;
  // For a disk's row: each speed with its place.
  std::vector<std::pair<size_t, QRect>> speed_lanes_of(const PlacedRow& placed) const;
  // What is at this point of the row.
  timeline::Spot spot_at(const PlacedRow& placed, QPoint point, int reach) const;
  // The part of the row that is on the screen, to the right of its label.
  QRect visible_part(const PlacedRow& placed) const;
  // Null while only the index has been read.
  const timeline::TrackTile* tile_of(const timeline::Row& row) const;
  // Whether `place` refers to this row at `time`. The time matters because tids are reused.
  bool is_on(const timeline::Row& row, timeline::Place place, Time time) const;

  QRectF box_of(const Flag& flag) const;
  const Flag* flag_at(QPoint point) const;
};

}  // namespace kreel::gui
