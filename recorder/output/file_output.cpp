#include "recorder/output/file_output.h"

#include <fmt/core.h>
#include <sys/resource.h>

#include <algorithm>

#include "format/base/units.h"
#include "format/codec/compression.h"
#include "format/tables/segment_table.h"
#include "recorder/messages.h"

namespace kreel {
namespace {

// A chunk takes at most half as much again in the file, so no frame is above an eighth of the room.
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
    : file_(std::move(file)),
      max_size_(max_size),
      sink_(*file_, wrapping == Wrapping::here ? max_size : std::nullopt),
      wrapping_(wrapping) {}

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
  sink_.write(header, frame);
  written_ += frame.size();
}

// The frame that does not fit is lost whole, so it must be a small part of whichever room ends first.
void FileOutput::shape(WriterOptions& options) const {
  uint64_t room = max_size_.value_or(UINT64_MAX);
  if (const auto disk = file_->disk()) room = std::min(room, disk->free);
  if (rlimit limit{}; getrlimit(RLIMIT_FSIZE, &limit) == 0) room = std::min<uint64_t>(room, limit.rlim_cur);
  options.chunk_bytes =
      std::min<uint64_t>(options.chunk_bytes, std::max(room, kLeastMaxSize) / kChunksInRoom);
  if (wrapping_ == Wrapping::none) return;
  // The oldest segment is unreadable from when its first byte is overwritten, so segments are kept short.
  options.segment_bytes =
      std::max(std::min(options.segment_bytes, *max_size_ / kSegmentsInRing), 2 * description_bytes_);
}

}  // namespace kreel
