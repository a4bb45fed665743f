// Frames from a stream that can be read only once, as they arrive.
#pragma once

#include "format/base/file.h"
#include "format/file/read/frame_source.h"
#include "format/file/read/preamble.h"
#include "format/file/write/frame_sink.h"
#include "format/model/trace_info.h"

namespace kreel {

class PipeSource final : public FrameSource {
 public:
  // `head` holds the bytes already read from the stream. Reads up to the first intact segment frame.
  PipeSource(UniqueFd fd, std::string name, const Preamble& preamble, Bytes head);

  const TraceInfo& info() const { return info_; }

  // Call this before the first next(). The sink gets a file header, and then every frame as it is read.
  void copy_to(FrameSink& sink);
  // Treats the stream as cut off as soon as `fd` becomes readable.
  void end_when_readable(int fd) { end_fd_ = fd; }

  std::optional<Frame> next() override;
  Time settled() const override { return settled_; }
  ReadLog& log() override { return *log_; }
  bool may_block() const override { return true; }

 private:
  std::optional<Frame> read_frame();
  bool await_bytes() const;
  bool fill(size_t count);
  ByteSpan unread() const { return ByteSpan(buffer_).subspan(consumed_); }
  void consume(size_t count);

  UniqueFd fd_;
  std::string name_;
  TraceId trace_id_;
  Bytes buffer_;
  size_t consumed_ = 0;
  uint64_t offset_ = 0;  // the stream offset of the first unread byte
  uint64_t next_sequence_ = 0;
  TraceInfo info_;
  std::optional<ReadLog> log_;  // always set after construction
  std::optional<TraceEnd> end_;
  Time settled_{};
  Frame first_frame_;
  std::vector<FrameSink*> sinks_;
  int end_fd_ = -1;
};

}  // namespace kreel
