#include "format/read/pipe_source.h"

#include <algorithm>

#include "format/base/error.h"
#include "format/tables/index_table.h"
#include "format/tables/segment_table.h"

namespace kreel {

PipeSource::PipeSource(UniqueFd fd, std::string name, const Preamble& preamble, Bytes head)
    : fd_(std::move(fd)), name_(std::move(name)), trace_id_(preamble.trace_id), buffer_(std::move(head)) {
  consume(sizeof(FileHeader));
  Decompressor decompressor;
  std::string problem = "it is cut off or damaged before any event";
  while (const auto frame = read_frame()) {
    if (frame->header.kind != FrameKind::segment) continue;
    try {
      info_ = decode_segment(frame->table(trace_id_, decompressor));
    } catch (const FormatError& error) {
      problem = error.what();
      continue;
    }
    log_.emplace(info_.start, info_.types.size(), false);
    log_->follow({frame->header, frame->offset});
    log_->status().end_unknown = true;
    log_->status().reads_as_stream = true;
    log_->status().bytes_read = frame->header.frame_size();
    return;
  }
  throw Error("cannot read " + name_ + ": no description of its events is intact (" + problem + ")");
}

bool PipeSource::fill(size_t count) {
  constexpr size_t kReadSize = 64 << 10;
  if (unread().size() >= count) return true;
  buffer_.erase(buffer_.begin(), buffer_.begin() + static_cast<ptrdiff_t>(std::exchange(consumed_, 0)));
  while (buffer_.size() < count) {
    const size_t had = buffer_.size();
    buffer_.resize(had + kReadSize);
    buffer_.resize(had + read_some(fd_.get(), std::span(buffer_).subspan(had), name_));
    if (buffer_.size() == had) return false;
  }
  return true;
}

void PipeSource::consume(size_t count) {
  consumed_ += count;
  offset_ += count;
}

std::optional<Frame> PipeSource::read_frame() {
  while (fill(sizeof(FrameHeader))) {
    const auto header = parse_frame_header(unread(), trace_id_);
    if (header && header->sequence >= next_sequence_ && fill(header->frame_size())) {
      refuse_if_unknown(header->kind, header->flags, name_);
      const ByteSpan payload = unread().subspan(sizeof(FrameHeader), header->payload_size);
      Frame frame{.header = *header, .offset = offset_, .payload = {payload.begin(), payload.end()}};
      consume(header->frame_size());
      next_sequence_ = header->sequence + 1;
      return frame;
    }
    // The last bytes stay, as they may be the start of a sync word.
    consume(std::min(1 + find_sync_word(unread().subspan(1)), unread().size() - sizeof kSyncWord));
  }
  return std::nullopt;
}

std::optional<Frame> PipeSource::next() {
  auto frame = read_frame();
  if (!frame) {
    log_->finish(end_, offset_ + unread().size());
    log_->status().end_unknown = false;
    return std::nullopt;
  }
  log_->follow({frame->header, frame->offset});
  settled_ = std::max(settled_, frame->header.watermark);
  if (frame->header.kind == FrameKind::end) {
    try {
      Decompressor decompressor;
      end_ = decode_end(frame->table(trace_id_, decompressor)).time;
    } catch (const FormatError&) {
      end_.reset();  // the cursor reports the damage
    }
  }
  return frame;
}

}  // namespace kreel
