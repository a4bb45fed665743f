#include "format/file/read/pipe_source.h"

#include <poll.h>

#include <algorithm>
#include <array>

#include "format/base/error.h"
#include "format/file/frames/index_table.h"
#include "format/file/read/description_search.h"

namespace kreel {
namespace {

void write_frame(FrameSink& sink, const Frame& frame) {
  Bytes whole;
  whole.reserve(frame.header.frame_size());
  append(whole, bytes_of(frame.header));
  append(whole, frame.payload);
  sink.write(frame.header, whole);
}

}  // namespace

PipeSource::PipeSource(UniqueFd fd, std::string name, const Preamble& preamble, Bytes head)
    : fd_(std::move(fd)), name_(std::move(name)), trace_id_(preamble.trace_id), buffer_(std::move(head)) {
  consume(sizeof(FileHeader));
  DescriptionSearch search(trace_id_);
  while (const auto frame = read_frame()) {
    auto info = frame->header.kind == FrameKind::segment ? search.read(*frame) : std::nullopt;
    if (!info) continue;
    info_ = std::move(*info);
    log_.emplace(info_.start, info_.types.size(), false);
    log_->follow({frame->header, frame->offset});
    log_->status().end_unknown = true;
    log_->status().reads_as_stream = true;
    log_->status().bytes_read = frame->header.frame_size();
    first_frame_ = *frame;
    return;
  }
  search.give_up(name_);
}

void PipeSource::copy_to(FrameSink& sink) {
  FileHeader header{.trace_id = trace_id_};
  header.seal();
  sink.begin(header);
  write_frame(sink, first_frame_);
  sinks_.push_back(&sink);
}

bool PipeSource::await_bytes() const {
  if (end_fd_ < 0) return true;
  std::array<pollfd, 2> watched{{{end_fd_, POLLIN}, {fd_.get(), POLLIN}}};
  while (::poll(watched.data(), watched.size(), -1) < 0 && errno == EINTR) {
  }
  return watched[0].revents == 0;
}

bool PipeSource::fill(size_t count) {
  constexpr size_t kReadSize = 64 << 10;
  if (unread().size() >= count) return true;
  buffer_.erase(buffer_.begin(), buffer_.begin() + static_cast<ptrdiff_t>(std::exchange(consumed_, 0)));
  while (buffer_.size() < count) {
    if (!await_bytes()) return false;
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
  for (FrameSink* sink : sinks_) write_frame(*sink, *frame);
  settled_ = std::max(settled_, frame->header.watermark);
  if (frame->header.kind == FrameKind::end) {
    try {
      Decompressor decompressor;
      end_ = decode_end(frame->table(trace_id_, decompressor));
    } catch (const FormatError&) {
      end_.reset();  // the cursor reports the damage
    }
  }
  return frame;
}

}  // namespace kreel
