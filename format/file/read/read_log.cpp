#include "format/file/read/read_log.h"

#include <algorithm>

#include "format/base/units.h"

namespace kreel {

Extent::Extent(const FrameHeader& header, uint64_t at)
    : offset(at),
      segment(header.segment),
      first_sequence(header.sequence),
      first_kind(header.kind),
      first_watermark(header.watermark),
      first_horizon(header.horizon) {
  extend(header, at);
}

bool Extent::extend(const FrameHeader& header, uint64_t at) {
  if (at != offset + size || header.segment != segment || header.sequence != first_sequence + frame_count)
    return false;
  size += header.frame_size();
  ++frame_count;
  last_watermark = header.watermark;
  index_size = header.kind == FrameKind::index ? static_cast<uint32_t>(header.frame_size()) : 0;
  if (header.kind == FrameKind::events) {
    first_time = std::min(first_time, header.first_time);
    last_time = std::max(last_time, header.last_time);
  }
  return true;
}

ReadLog::ReadLog(Time start, size_t type_count, bool is_ring)
    : is_ring_(is_ring),
      status_{.begin = start, .end = start, .type_counts = std::vector<uint64_t>(type_count)} {}

void ReadLog::follow_first(const Extent& extent) {
  if (extent.segment != 0) status_.begin = extent.first_watermark;
  const bool events_before = extent.first_sequence > 0 && extent.first_horizon >= status_.begin;
  if (!is_ring_ && extent.offset != sizeof(FileHeader)) {
    add_damage({sizeof(FileHeader), extent.offset - sizeof(FileHeader), "the first frames are unreadable",
                events_before, status_.begin, extent.first_horizon});
  } else if (events_before) {
    // Dropped segments held some of the events up to the horizon, and this one holds the others.
    gaps_.push_back({.begin = status_.begin, .end = extent.first_horizon, .reason = GapReason::edge});
  }
}

void ReadLog::follow(const Extent& extent) {
  if (!previous_) {
    follow_first(extent);
  } else {
    const uint64_t after = previous_->offset + previous_->size;
    const uint64_t skipped = extent.offset - std::min(after, extent.offset);
    const uint64_t missing = extent.first_sequence - (previous_->first_sequence + previous_->frame_count);
    // The frame before a segment or an end frame is an index, which holds no events.
    const bool only_index =
        missing == 1 && (extent.first_kind == FrameKind::segment || extent.first_kind == FrameKind::end);
    if (missing > 0) {
      add_damage({after, skipped, format_count(missing, "frame") + " missing or unreadable",
                  !only_index && extent.first_horizon >= previous_->last_watermark, previous_->last_watermark,
                  extent.first_horizon});
    } else if (skipped > 0 && !is_ring_) {
      add_damage({after, skipped, "bytes that are not part of the trace"});
    }
  }
  previous_ = extent;
  latest_ = std::max({latest_, extent.last_time, extent.first_horizon});
  status_.end = std::max({status_.begin, extent.last_watermark, latest_});
}

void ReadLog::finish(const std::optional<TraceEnd>& end, uint64_t size) {
  status_.complete = end.has_value();
  if (!previous_) return;
  const uint64_t after = previous_->offset + previous_->size;
  if (end && !is_ring_ && size > after) add_damage({after, size - after, "bytes after the end of the trace"});
  if (end && end->dropped_from)
    gaps_.push_back({*end->dropped_from, end->time, Cpu::none, GapReason::no_room, end->dropped});
  // After the last watermark, the trace holds the events of only some CPUs.
  const Time known = end ? end->time + Duration{1} : previous_->last_watermark;
  if (latest_ >= known) gaps_.push_back({known, latest_, Cpu::none, GapReason::edge});
  if (end) status_.end = std::max(status_.end, end->time);
}

void ReadLog::add_damage(Damage damage) {
  if (damage.costs_events) {
    // A missing frame's times may be unknown, but its events cannot be earlier than the trace's beginning.
    damage.first_time = std::max(damage.first_time, status_.begin);
    damage.last_time = std::max(damage.last_time, damage.first_time);
    gaps_.push_back({.begin = damage.first_time,
                     .end = damage.last_time,
                     .reason = GapReason::damaged,
                     .lost = damage.samples});
  }
  ++status_.damage_count;
  status_.damaged_samples += damage.samples;
  if (status_.damage.size() < TraceStatus::kListedDamage) status_.damage.push_back(std::move(damage));
}

}  // namespace kreel
