// The stretch of time on the screen, and the arithmetic of moving it.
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

// `range` moved inside `bounds`, and neither longer than they are nor too short to draw.
TimeRange confined(TimeRange range, TimeRange bounds);
// `factor` times as long, with `pivot` in the same place.
TimeRange zoomed(TimeRange range, Time pivot, double factor);
// Later by a fraction of its length.
TimeRange panned(TimeRange range, double fraction);
// With room on both sides.
TimeRange framed(TimeRange range);

struct Tick {
  Time time{};
  std::string label;
};

// Round times, far enough apart for labels whose characters are `character_width` pixels wide. They count
// from `origin`, or are times of day if `clock` is given.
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
