#include "format/file/read/file_source.h"

#include <algorithm>

namespace kreel {

FileSource::FileSource(const TraceIndex& index, const ReadOptions& options)
    : index_(index),
      range_(options.range),
      index_only_(options.index_only),
      wants_chunk_(options.wants_chunk),
      log_(index.log()),
      earliest_from_(index.extents().size() + 1, kEndOfTime) {
  for (size_t i = index.extents().size(); i-- > 0;) {
    earliest_from_[i] = std::min(earliest_from_[i + 1], index.extents()[i].first_time);
  }
}

std::vector<FileSource::Planned> FileSource::list(size_t extent) const {
  const Extent& place = index_.extents()[extent];
  TraceIndex::Listing listing = index_.list(place);
  std::vector<Planned> frames;
  uint64_t offset = place.offset;
  for (IndexEntry& entry : listing.frames) {
    const uint32_t size = entry.size;
    const bool is_refused = wants_chunk_ && entry.kind == FrameKind::events && !wants_chunk_(entry.summary);
    frames.push_back({std::move(entry), offset, place.first_sequence + frames.size(),
                      (index_only_ || is_refused) && listing.has_summaries});
    offset += size;
  }
  return frames;
}

std::vector<FileSource::Planned> FileSource::list_and_plan_symbols(size_t extent) {
  std::vector<Planned> frames = list(extent);
  for (const Planned& frame : frames) {
    if (frame.entry.kind == FrameKind::symbols && !index_only_) plan_.push_back(frame);
  }
  return frames;
}

// Symbols are written after their events, perhaps several short segments later, and damage splits a segment
// into several extents. So the search for symbols continues past the next extent while that is cheap.
size_t FileSource::end_of_symbols(size_t extent) const {
  constexpr size_t kMostExtents = 8;
  constexpr uint64_t kEnoughBytes = uint64_t{1} << 20;
  const auto extents = index_.extents();
  const size_t last = std::min(extents.size(), extent + 1 + kMostExtents);
  size_t end = extent + 1;
  for (uint64_t bytes = 0; end < last; bytes += extents[end++].size) {
    if (bytes >= kEnoughBytes && extents[end].segment - extents[extent].segment > 1) break;
  }
  return end;
}

void FileSource::plan(size_t extent) {
  while (!listed_.empty() && next_listed_ - listed_.size() < extent) listed_.pop_front();
  next_listed_ = std::max(next_listed_, extent);
  for (const size_t end = end_of_symbols(extent); next_listed_ < end; ++next_listed_)
    listed_.push_back(list_and_plan_symbols(next_listed_));
  std::vector<Planned> frames = std::move(listed_.front());
  listed_.pop_front();

  const bool reads_all = range_ == TimeRange{} && !index_only_;
  for (Planned& frame : frames) {
    const IndexEntry& entry = frame.entry;
    const bool wanted = entry.kind == FrameKind::events ? range_.touches(entry.first_time, entry.last_time)
                        : entry.kind == FrameKind::definitions
                            ? !index_only_
                            : reads_all && entry.kind != FrameKind::symbols;
    if (wanted) plan_.push_back(std::move(frame));
  }
  while (!reads_all && !plan_.empty() && plan_.back().entry.kind == FrameKind::definitions) plan_.pop_back();

  Time settled = earliest_from_[extent + 1];
  for (auto frame = plan_.rbegin(); frame != plan_.rend(); ++frame) {
    frame->settled = settled;
    if (frame->entry.kind == FrameKind::events) settled = std::min(settled, frame->entry.first_time);
  }
}

void FileSource::report_unreadable(const Planned& planned) {
  const IndexEntry& entry = planned.entry;
  log_.add_damage({planned.offset, entry.size, "a frame's header is unreadable",
                   entry.kind == FrameKind::events && entry.size != sizeof(FrameHeader), entry.first_time,
                   entry.last_time, entry.summary.samples(index_.info())});
}

std::optional<Frame> FileSource::next() {
  for (;;) {
    while (plan_.empty()) {
      if (next_extent_ == index_.extents().size()) return std::nullopt;
      const Extent& extent = index_.extents()[next_extent_++];
      if (range_ == TimeRange{} || range_.touches(extent.first_time, extent.last_time))
        plan(next_extent_ - 1);
    }
    Planned planned = std::move(plan_.front());
    plan_.pop_front();
    settled_ = planned.settled;
    if (planned.from_index) {
      return Frame{.header = {.kind = FrameKind::events,
                              .first_time = planned.entry.first_time,
                              .last_time = planned.entry.last_time},
                   .summary = std::move(planned.entry.summary)};
    }
    auto frame = index_.file().frame_at(planned.offset);
    if (frame && frame->header.sequence == planned.sequence) return frame;
    report_unreadable(planned);
  }
}

}  // namespace kreel
