// Where everything is in one picture of the timeline. Painting, tooltips and clicks all go by it.
#pragma once

#include <QRect>

#include "analyzer/timeline/row_list.h"
#include "gui/look/analyzer_names.h"
#include "gui/session/session.h"

namespace kreel::gui {

struct PlacedRow {
  const timeline::Row* row = nullptr;
  int top = 0;
  int height = 0;
  bool is_pinned = false;
};

// The parts of a CPU's or a thread's row. Either may be empty.
struct Lanes {
  QRect spans;
  QRect events;
};

struct Scene {
  const Session& session;
  const timeline::RowList& list;
  timeline::Viewport view;
  // These lie above one another, to the right of the labels.
  QRect overview, ruler, flags, tracks;
  int flag_height = 0;    // of one lane
  int scrolling_top = 0;  // below the pinned rows
  std::vector<PlacedRow> rows;
  std::optional<TimeRange> selected;

  // Times far outside the view land just outside it.
  double x_of(Time time) const { return tracks.left() + std::clamp(view.x_of(time), -1e4, view.width + 1e4); }
  Time time_at(double x) const { return view.time_at(x - tracks.left()); }
  // The whole trace, across the overview.
  timeline::Viewport whole() const { return {session.bounds(), view.width}; }

  const PlacedRow* row_at(int y) const;
  Lanes lanes_of(const PlacedRow& placed) const;
  // Null while only the index has been read.
  const timeline::Sheet* sheet_of(const timeline::Row& row) const;
  // Whether the place names this row, at a time.
  bool is_on(const timeline::Row& row, timeline::Place place, Time time) const;

  QRectF box_of(const Flag& flag) const;
  const Flag* flag_at(QPoint point) const;
};

}  // namespace kreel::gui
