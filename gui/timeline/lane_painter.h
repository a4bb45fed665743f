// Draws the content of a row, to the right of its label.
#pragma once

#include "analyzer/timeline/pixel_columns.h"
#include "gui/timeline/scene.h"
#include "gui/timeline/strip.h"

namespace kreel::gui {

class LanePainter {
 public:
  LanePainter(QPainter& painter, const Scene& scene);

  void paint(const PlacedRow& placed);
  // Whether the search matches some tasks, but not this one.
  bool is_passed_over(const Task& task) const { return dims_unmatched_ && !is_searched(task); }

 private:
  using Slices = std::span<const timeline::Slice>;
  struct Label {
    std::string text;
    QColor ink;
    bool is_phrase = false;  // a part of a name tells something, but a part of a phrase does not
  };

  bool is_searched(const Task& task) const;
  QColor tick_color() const { return mix(theme_.hatch, theme_.base, 0.35); }
  // Calls `fill(x, column)` for each pixel column in which the track has a slice.
  template <typename Fill>
  Slices paint_columns(const timeline::Track& track, const QRect& box, Fill fill);
  // Draws borders and labels on the exact slices that are wide enough.
  void label_slices(Slices slices, const QRect& box,
                    const std::function<Label(const timeline::Slice&)>& describe);
  QColor task_color(const timeline::TrackTile& tile, uint32_t who) const;
  void paint_load(const timeline::Track& track, const QRect& box, const timeline::TrackTile* tile,
                  bool is_sampled = false);
  void paint_ticks(const timeline::Track& track, const QRect& box, const QColor& color);
  void paint_interrupts(const timeline::Track& track, const QRect& box, const QColor& color);
  // A bar is as high as the part of its pixel that it covers, unless such slices are rare.
  void paint_named(const timeline::Track& track, const QRect& box,
                   const std::function<std::string(uint32_t)>& name_of,
                   const std::function<QColor(uint32_t)>& color_of, bool is_rare = false);
  void paint_cpu(const timeline::Row& row, const Lanes& lanes);
  void paint_states(const timeline::Track& states, const QRect& box);
  void paint_thread(const timeline::Row& row, const Lanes& lanes);
  void paint_disk(const PlacedRow& placed);
  void paint_levels(const QRect& box);
  void paint_curve(const timeline::Curve& curve, const QRect& box);

  QPainter& painter_;
  const Scene& scene_;
  const Theme& theme_;
  const timeline::Outline& outline_;
  bool dims_unmatched_ = false;
  Strip strip_;
  std::vector<timeline::PixelColumn> columns_;
};

}  // namespace kreel::gui
