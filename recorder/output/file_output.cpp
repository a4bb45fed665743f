#include "recorder/output/file_output.h"

#include <fmt/core.h>
#include <sys/resource.h>

#include <algorithm>

#include "format/base/units.h"
#include "format/file/codec/compression.h"
#include "format/file/frames/index_table.h"
#include "format/file/frames/segment_table.h"
#include "recorder/log/messages.h"

namespace kreel::recorder {
namespace {

// A chunk's frame is at most 1.5 times the chunk's size, so no frame exceeds an eighth of the size limit.
constexpr uint64_t kChunksInRoom = 12;
constexpr uint64_t kSegmentsInRing = 8;
constexpr uint64_t kDescriptionsInRoom = 10;

uint64_t measure_description(const TraceInfo& info) {
  constexpr uint64_t kAddedLater = 1024;  // the frame's header, the types of notes and some settings
  Bytes compressed;
  Compressor(WriterOptions().compression_level).compress(encode_segment(info), compressed);
  return compressed.size() + kAddedLater;
}

}  // namespace

FileOutput::FileOutput(std::unique_ptr<TraceFile> file, std::optional<uint64_t> max_size, Wrapping wrapping)
    : max_size_(max_size), file_(std::move(file)), wrapping_(wrapping) {
  open_sink();
}

void FileOutput::open_sink() {
  sink_.emplace(*file_, wrapping_ == Wrapping::here ? max_size_ : std::nullopt);
  written_ = sizeof(FileHeader);
}

std::string FileOutput::name() const {
  const std::scoped_lock lock(mutex_);
  return file_->name();
}

void FileOutput::expect(const TraceInfo& info) {
  if (!max_size_) return;
  description_bytes_ = measure_description(info);
  if (const uint64_t least = description_bytes_ * kDescriptionsInRoom; *max_size_ < least) {
    throw UsageError(
        fmt::format("--max-size {} is too small for {}, whose description alone takes {}; "
                    "give at least {}K",
                    format_size(*max_size_), format_count(info.types.size(), "event type"),
                    format_size(description_bytes_), least / 1024 + 2));
  }
  if (const auto disk = file_->disk(); disk && disk->free < *max_size_) {
    warn(fmt::format("the disk has {} free, which is less than the {} that the trace may grow to",
                     format_size(disk->free), format_size(*max_size_)));
  }
}

void FileOutput::write(const FrameHeader& header, ByteSpan frame) {
  if (successor_ && header.kind == FrameKind::segment) change_file();
  put(header, frame);
}

void FileOutput::put(const FrameHeader& header, ByteSpan frame) {
  last_ = header;
  if (header.kind == FrameKind::events && header.payload_size > 0)
    horizon_ = std::max(horizon_, header.last_time);
  if (header.kind == FrameKind::end && file_->fate(bytes_of(sink_->header())) == FileFate::overwritten)
    throw Error(name() + " was emptied or overwritten while it was being written, so the trace is gone");
  // Another program has overwritten the file, so leave it alone.
  if (fate_ == FileFate::overwritten) return;
  sink_->write(header, frame);
  written_ += frame.size();
}

void FileOutput::put_next(FrameKind kind, ByteSpan table) {
  FrameHeader header{.kind = kind,
                     .segment = last_.segment + (last_.kind == FrameKind::index ? 1 : 0),
                     .sequence = last_.sequence + 1,
                     .first_time = last_.watermark,
                     .last_time = last_.watermark,
                     .watermark = last_.watermark,
                     .horizon = horizon_,
                     .table_size = static_cast<uint32_t>(table.size())};
  header.seal(sink_->trace_id(), table);
  Bytes frame;
  append(frame, bytes_of(header));
  append(frame, table);
  put(header, frame);
}

void FileOutput::put_end(TraceEnd end) {
  end.index_size = static_cast<uint32_t>(last_.kind == FrameKind::index ? last_.frame_size() : 0);
  Bytes table;
  Compressor(1).compress(encode_end(end), table);
  put_next(FrameKind::end, table);
}

std::optional<FileIncident> FileOutput::check_file() {
  if (successor_ || size() == 0 || last_.kind == FrameKind::end) return std::nullopt;
  const FileFate fate = file_->fate(bytes_of(sink_->header()));
  if (std::exchange(fate_, fate) == fate || fate == FileFate::in_place) return std::nullopt;
  const std::string what =
      name() + (fate == FileFate::moved     ? " was moved"
                : fate == FileFate::deleted ? " was deleted, and what it held is gone"
                                            : " was emptied or overwritten, and what it held is gone");
  try {
    successor_ = file_->make_successor();
  } catch (const Error& error) {
    if (fate != FileFate::moved) throw Error(fmt::format("{}; {}", what, error.what()));
    return FileIncident{
        fmt::format("{}, and is still being written under its new name: {}", what, error.what())};
  }
  return FileIncident{fmt::format("{}; carrying on in a new file, {}", what, successor_->name()), true};
}

// A user who moves a trace away wants to keep it, so the old file gets an end frame.
void FileOutput::change_file() {
  if (fate_ == FileFate::moved) {
    put_end({.time = last_.watermark});
    file_->sync();
  }
  const FileHeader header = sink_->header();
  const std::scoped_lock lock(mutex_);
  file_ = std::move(successor_);
  fate_ = FileFate::in_place;
  open_sink();
  sink_->begin(header);
}

// A frame that does not fit is lost whole, so frames must be small compared with the tightest size limit.
void FileOutput::shape(WriterOptions& options) const {
  uint64_t room = max_size_.value_or(UINT64_MAX);
  if (const auto disk = file_->disk()) room = std::min(room, disk->free);
  if (rlimit limit{}; getrlimit(RLIMIT_FSIZE, &limit) == 0) room = std::min<uint64_t>(room, limit.rlim_cur);
  options.chunk_bytes =
      std::min<uint64_t>(options.chunk_bytes, std::max(room, kLeastMaxSize) / kChunksInRoom);
  if (wrapping_ == Wrapping::none) return;
  // A ring file drops its oldest segment whole as soon as that segment's first byte is overwritten. So a
  // segment is closed once it fills an eighth of the file, and about seven eighths stay readable. Its last
  // frame can overshoot that limit, which is never below twice the description that starts each segment.
  options.segment_bytes =
      std::max(std::min(options.segment_bytes, *max_size_ / kSegmentsInRing), 2 * description_bytes_);
}

}  // namespace kreel::recorder
