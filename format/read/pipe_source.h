// Frames from a stream that can be read only once, as they arrive.
#pragma once

#include "format/base/file.h"
#include "format/model/trace_info.h"
#include "format/read/frame_source.h"
#include "format/read/preamble.h"

namespace kreel {

class PipeSource final : public FrameSource {
 public:
  // `head` is what has been read from the stream already. Reads on to the first intact segment frame.
  PipeSource(UniqueFd fd, std::string name, const Preamble& preamble, Bytes head);

  const TraceInfo& info() const { return info_; }

  std::optional<Frame> next() override;
  Time settled() const override { return settled_; }
  ReadLog& log() override { return *log_; }
  bool may_block() const override { return true; }

 private:
  std::optional<Frame> read_frame();
  bool fill(size_t count);
  ByteSpan unread() const { return ByteSpan(buffer_).subspan(consumed_); }
  void consume(size_t count);

  UniqueFd fd_;
  std::string name_;
  TraceId trace_id_;
  Bytes buffer_;
  size_t consumed_ = 0;
  uint64_t offset_ = 0;  // in the stream, of the first unread byte
  uint64_t next_sequence_ = 0;
  TraceInfo info_;
  std::optional<ReadLog> log_;  // always holds one
  std::optional<Time> end_;
  Time settled_{};
};

}  // namespace kreel
