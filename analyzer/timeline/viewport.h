// The time range on the screen, and functions to zoom and pan it.
#pragma once

#include <string>
#include <vector>

#include "format/model/trace_info.h"

namespace kreel::analyzer::timeline {

constexpr Duration length(TimeRange range) { return elapsed(range.begin, range.end); }

struct Viewport {
  TimeRange range;  // not empty
  int width = 1;    // pixels

  double x_of(Time time) const {
    return static_cast<double>((time - range.begin).count()) * width /
           static_cast<double>(length(range).count());
  }
  Time time_at(double x) const;
  Duration pixel() const { return length(range) / width; }
};

// Moves `range` inside `bounds`, and resizes it if it is longer than `bounds` or too short to draw.
TimeRange confined(TimeRange range, TimeRange bounds);
// Makes `range` `factor` times as long, keeping `pivot` at the same place on the screen.
TimeRange zoomed(TimeRange range, Time pivot, double factor);
// Moves `range` later by a fraction of its length.
TimeRange panned(TimeRange range, double fraction);
// Adds a margin on both sides.
TimeRange framed(TimeRange range);

struct Tick {
  Time time{};
  std::string label;
};

// Ticks at round times, far enough apart for labels whose characters are `character_width` pixels wide.
// Labels count from `origin`, or show the time of day if `clock` is given.
std::vector<Tick> ruler_ticks(const Viewport& view, double character_width, Time origin,
                              const WallClock* clock);

// Views to go back and forward to.
class ViewHistory {
 public:
  void leave(TimeRange view);
  // Each returns `current` if there is nowhere to go.
  TimeRange back(TimeRange current) { return move(past_, future_, current); }
  TimeRange forward(TimeRange current) { return move(future_, past_, current); }

 private:
  static TimeRange move(std::vector<TimeRange>& from, std::vector<TimeRange>& to, TimeRange current);

  std::vector<TimeRange> past_, future_;
};

}  // namespace kreel::analyzer::timeline
