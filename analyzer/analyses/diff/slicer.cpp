#include "analyzer/analyses/diff/slicer.h"

#include "analyzer/models/pairing/blind_spots.h"
#include "analyzer/results/time_ranges.h"

namespace kreel::analyzer {

Slicer::Slicer(Replay& replay)
    : replay_(replay),
      range_(intersection(replay.selection().range, {replay.status().begin, replay.status().end})),
      length_(length_of(range_) / int64_t{kSlices} + Duration{1}),
      missing_(replay.info().types.size()) {
  const auto on_gap = [this](const Gap& gap) {
    if (!gap.costs_events() || !BlindSpots::hides_machine(gap)) return;
    if (gap.types.empty() && gap.cpu == Cpu::none) add(gap, stopped_);
    for (const TypeCount& entry : gap.types) add(gap, missing_[raw(entry.type)]);
    for (size_t id = 0; gap.types.empty() && id < missing_.size(); ++id) add(gap, missing_[id]);
  };
  replay.on_gap(on_gap, Standby::include);
}

Time Slicer::start_of(size_t slice) const { return range_.begin + length_ * static_cast<int64_t>(slice); }

size_t Slicer::slice_of(Time time) const {
  return std::min(static_cast<size_t>(elapsed(range_.begin, time) / length_), kSlices - 1);
}

void Slicer::spread(TimeRange range, double amount, BySlice& slices) const {
  const TimeRange inside = intersection(range, range_);
  if (inside.end <= inside.begin) return;
  for (size_t i = slice_of(inside.begin); i <= slice_of(inside.end); ++i)
    slices[i] +=
        amount * nanoseconds_in(intersection(inside, {start_of(i), start_of(i + 1)})) / nanoseconds_in(range);
}

void Slicer::add(const Gap& gap, Missing& missing) const {
  const TimeRange fresh = intersection({std::max(gap.begin, missing.until), gap.end}, range_);
  missing.until = std::max(missing.until, gap.end);
  spread(fresh, nanoseconds_in(fresh) / 1e9, missing.seconds);
  if (is_lower_level(gap.reason) || gap.reason == GapReason::standby)
    missing.by_choice += nanoseconds_in(fresh) / 1e9;
}

BySlice Slicer::seconds_without(const Missing& missing) const {
  const TimeRange observed{replay_.observed_begin(), replay_.observed_end()};
  BySlice seconds{};
  spread(observed, nanoseconds_in(observed) / 1e9, seconds);
  for (size_t i = 0; i < kSlices; ++i) {
    // What rounding leaves of a slice that lies in a gap is no measurement.
    const bool is_left = seconds[i] - missing.seconds[i] > seconds[i] / 1e6;
    seconds[i] = is_left ? seconds[i] - missing.seconds[i] : 0;
  }
  return seconds;
}

std::optional<BySlice> Slicer::seconds(const EventType& type) const {
  const Missing& missing = missing_[raw(type.id)];
  const BySlice own = seconds_without(missing);
  return sum_of(own) > missing.by_choice ? std::optional(own) : std::nullopt;
}

}  // namespace kreel::analyzer
