#pragma once

#include "format/file/write/frame_sink.h"

namespace kreel::analyzer {

// Splits a stream of bytes into whole frames. It skips anything before the file header, such as a greeting
// from a login script, and anything after the end frame.
class FrameSplitter {
 public:
  explicit FrameSplitter(FrameSink& sink) : sink_(sink) {}

  // Throws an Error if the bytes are not a trace's.
  void add(ByteSpan bytes);
  bool has_frames() const { return has_frames_; }
  bool has_ended() const { return has_ended_; }

 private:
  // Each returns the number of bytes that it consumed.
  size_t take_file_header(ByteSpan bytes);
  size_t take_frame(ByteSpan bytes);

  FrameSink& sink_;
  Bytes pending_;
  std::optional<TraceId> id_;
  bool has_frames_ = false;
  bool has_ended_ = false;
};

}  // namespace kreel::analyzer
