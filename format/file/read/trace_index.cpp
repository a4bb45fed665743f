#include "format/file/read/trace_index.h"

#include <algorithm>

#include "format/base/error.h"
#include "format/base/limits.h"
#include "format/base/past_limit.h"
#include "format/file/read/description_search.h"

namespace kreel {
namespace {

constexpr uint64_t kFirstFrame = sizeof(FileHeader);

// The extent of the segment that an index frame closes, or nothing if its frames cannot fit before it.
std::optional<Extent> indexed_extent(const Frame& frame, const IndexPiece& piece) {
  Extent extent(frame.header, frame.offset);
  for (const IndexEntry& entry : piece.frames) {
    if (extent.offset < kFirstFrame + entry.size || extent.first_sequence == 0) return std::nullopt;
    extent.offset -= entry.size;
    extent.size += entry.size;
    --extent.first_sequence;
    ++extent.frame_count;
    if (entry.kind == FrameKind::events) {
      extent.first_time = std::min(extent.first_time, entry.first_time);
      extent.last_time = std::max(extent.last_time, entry.last_time);
    }
  }
  extent.first_kind = FrameKind::segment;
  extent.first_watermark = piece.first_watermark;
  extent.first_horizon = piece.first_horizon;
  return extent;
}

// Reports segments with too many frames, not counting the index. A scan splits them, so no events are lost.
void note_long_segments(std::span<const Extent> extents, ReadLog& log) {
  uint64_t frames = 0;
  for (size_t i = 0; i < extents.size(); ++i) {
    const Extent& extent = extents[i];
    if (i > 0 && extent.segment != extents[i - 1].segment) frames = 0;
    frames += extent.frame_count - (extent.index_size > 0 ? 1 : 0);
    if (frames > limits::kSegmentFrames)
      log.add_damage(
          {extent.offset, extent.size, past_limit(limits::kSegmentFrames, "frames in a segment").what()});
  }
}

}  // namespace

TraceIndex::TraceIndex(FrameFile file) : file_(std::move(file)) {
  const Preamble& preamble = file_.preamble();
  if (preamble.is_ring || !follow_chain()) scan();
  read_info();
  log_.emplace(info_.start, info_.types.size(), preamble.is_ring);
  if (preamble.is_damaged) log_->add_damage({0, sizeof(FileHeader), "the file header is damaged"});
  for (const Extent& extent : extents_) log_->follow(extent);
  log_->finish(end_, file_.size());
  for (Damage& damage : log_->status().damage) {
    if (file_.is_oversized(damage.offset))
      damage.what = past_limit(limits::kFrameBytes >> 20, "MiB in a frame").what();
  }
  note_long_segments(extents_, *log_);
}

std::optional<Frame> TraceIndex::find_end_frame() const {
  constexpr uint64_t kLargestEndFrame = 1024;
  const uint64_t size = file_.size();
  for (uint64_t at = size - std::min(size, kLargestEndFrame); (at = file_.find_frame(at)) < size; ++at) {
    auto frame = file_.frame_at(at);
    if (frame && frame->header.kind == FrameKind::end && at + frame->header.frame_size() == size)
      return frame;
  }
  return std::nullopt;
}

std::optional<TraceEnd> TraceIndex::read_end(const Frame& frame) const try {
  Decompressor decompressor;
  return decode_end(frame.table(file_.preamble().trace_id, decompressor));
} catch (const FormatError&) {
  return std::nullopt;
}

std::optional<IndexPiece> TraceIndex::read_piece(const Frame& frame) const try {
  if (frame.header.kind != FrameKind::index) return std::nullopt;
  Decompressor decompressor;
  // The number of types is unknown while the chain is followed. list() checks against the real number later.
  const size_t type_count = log_ ? info_.types.size() : limits::kEventTypes;
  return decode_index(frame.table(file_.preamble().trace_id, decompressor), type_count);
} catch (const FormatError&) {
  return std::nullopt;
}

bool TraceIndex::follow_chain() {
  const auto end_frame = find_end_frame();
  const auto end = end_frame ? read_end(*end_frame) : std::nullopt;
  if (!end) return false;

  std::vector<Extent> found{Extent(end_frame->header, end_frame->offset)};
  for (uint32_t index_size = end->index_size; found.back().offset > kFirstFrame;) {
    if (index_size > found.back().offset) return false;
    const auto frame = file_.frame_at(found.back().offset - index_size);
    if (!frame || frame->header.frame_size() != index_size) return false;
    const auto piece = read_piece(*frame);
    const auto extent = piece ? indexed_extent(*frame, *piece) : std::nullopt;
    if (!extent || frame->header.sequence + 1 != found.back().first_sequence) return false;
    for (const IndexEntry& entry : piece->frames) refuse_if_unknown(entry.kind, entry.flags, file_.name());
    found.push_back(*extent);
    index_size = piece->previous_size;
  }
  // The sizes can add up even if bytes were removed from the first segment, so check the first frame too.
  const auto first = file_.header_at(kFirstFrame);
  if (!first || first->sequence != found.back().first_sequence) return false;
  extents_.assign(found.rbegin(), found.rend());
  end_ = end;
  return true;
}

void TraceIndex::scan() {
  std::vector<Extent> found;
  std::optional<Frame> end_frame;
  for (uint64_t at = kFirstFrame; at < file_.size();) {
    const auto header = file_.header_at(at);
    if (!header) {
      at = file_.find_frame(at + 1);
      continue;
    }
    refuse_if_unknown(header->kind, header->flags, file_.name());
    if (found.empty() || found.back().frame_count == limits::kSegmentFrames ||
        !found.back().extend(*header, at)) {
      found.emplace_back(*header, at);
    }
    if (header->kind == FrameKind::end) end_frame = file_.frame_at(at);
    at += header->frame_size();
  }

  auto first = found.begin();
  if (file_.preamble().is_ring) {
    std::ranges::sort(found, {}, &Extent::first_sequence);
    // The newest segment has overwritten the start of the oldest, so the rest of the oldest is dropped.
    first = std::ranges::find(found, FrameKind::segment, &Extent::first_kind);
  }
  for (; first != found.end(); ++first) {
    const bool is_repeat = !extents_.empty() && first->first_sequence < extents_.back().first_sequence +
                                                                            extents_.back().frame_count;
    if (!is_repeat) extents_.push_back(*first);
  }
  if (end_frame) end_ = read_end(*end_frame);
}

void TraceIndex::read_info() {
  DescriptionSearch search(file_.preamble().trace_id);
  for (const Extent& extent : extents_) {
    const auto frame = extent.first_kind == FrameKind::segment ? file_.frame_at(extent.offset) : std::nullopt;
    if (auto info = frame ? search.read(*frame) : std::nullopt) {
      info_ = std::move(*info);
      return;
    }
  }
  search.give_up(file_.name());
}

TraceIndex::Listing TraceIndex::list(const Extent& extent) const {
  const uint64_t end = extent.offset + extent.size;
  if (const auto frame = extent.index_size > 0 ? file_.frame_at(end - extent.index_size) : std::nullopt) {
    auto piece = read_piece(*frame);
    const auto whole = piece ? indexed_extent(*frame, *piece) : std::nullopt;
    if (whole && whole->offset == extent.offset && whole->first_sequence == extent.first_sequence) {
      piece->frames.push_back({FrameKind::index, 0, extent.index_size});
      return {std::move(piece->frames), true};
    }
  }
  Listing listing;
  for (uint64_t at = extent.offset; at < end; at += listing.frames.back().size) {
    const auto header = file_.header_at(at);
    if (!header || header->sequence != extent.first_sequence + listing.frames.size()) {
      // The writer of a ring file has overtaken the reader. The rest is reported as one damaged frame.
      listing.frames.push_back(
          {FrameKind::events, 0, 0, std::min(extent.first_time, extent.last_time), extent.last_time});
      break;
    }
    listing.frames.push_back({header->kind, header->flags, static_cast<uint32_t>(header->frame_size()),
                              header->first_time, header->last_time});
  }
  return listing;
}

}  // namespace kreel
