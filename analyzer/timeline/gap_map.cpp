#include "analyzer/timeline/gap_map.h"

namespace kreel::analyzer::timeline {
namespace {

constexpr size_t kMostSlices = 200'000;
constexpr size_t kMostListed = 20'000;

}  // namespace

GapMap::GapMap(Duration extent) : builder_(extent, {}, kMostSlices) {}

void GapMap::add_level(const Slice& slice) {
  if (level_ && level_->who == slice.who && level_->end >= slice.begin) {
    level_->end = std::max(level_->end, slice.end);
    return;
  }
  if (level_) builder_.add(kLevels, *level_);
  level_ = slice;
}

void GapMap::add_standby(const Gap& gap) {
  if (gap.types.empty()) return;
  Time& until = standby_until_.try_emplace(gap.types.front().type, gap.begin).first->second;
  if (gap.begin > until) builder_.add(kBursts, Slice::exact(until, gap.begin, TaskState::running, 0));
  until = std::max(until, gap.end);
}

void GapMap::finish() {
  if (level_) builder_.add(kLevels, *level_);
  tracks_ = builder_.finish();
}

void GapMap::add(const Gap& gap) {
  if (gap.reason == GapReason::standby) return add_standby(gap);
  if (!gap.costs_events()) return;
  const Slice slice = Slice::exact(gap.begin, gap.end, TaskState::running, raw(gap.reason));
  if (is_lower_level(gap.reason)) {
    add_level(slice);
  } else {
    builder_.add(track_of(gap.cpu), slice);
    // This track is drawn on thread rows. No task runs on an offline CPU, so threads miss no events there.
    if (gap.reason != GapReason::offline) builder_.add(kAnywhere, slice);
  }
  // A level of detail can last for hours, and is written in pieces of a second.
  Gap* const last = listed_.empty() ? nullptr : &listed_.back();
  if (last != nullptr && is_lower_level(gap.reason) && last->reason == gap.reason && last->end == gap.begin &&
      last->thresholds == gap.thresholds) {
    last->end = gap.end;
  } else if (listed_.size() < kMostListed) {
    listed_.push_back({gap.begin, gap.end, gap.cpu, gap.reason, gap.lost, {}, 0, gap.thresholds});
  }
}

const Gap* GapMap::at(Time time, Duration reach, Cpu cpu) const {
  for (const Gap& gap : listed_) {
    if (gap.begin > time + reach) break;
    const bool applies =
        cpu == Cpu::none ? gap.reason != GapReason::offline : gap.cpu == Cpu::none || gap.cpu == cpu;
    if (applies && gap.end + reach >= time) return &gap;
  }
  return nullptr;
}

}  // namespace kreel::analyzer::timeline
