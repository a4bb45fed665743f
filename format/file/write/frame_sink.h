#pragma once

#include <string>

#include "format/file/frames/frame.h"

namespace kreel {

// Where a writer's bytes go. Frames hold no file offsets, so a sink may queue them, wrap them around in a
// ring file, or drop the oldest segments: the file header plus any consecutive segments is a valid trace.
class FrameSink {
 public:
  virtual ~FrameSink() = default;

  // Called once, first. A sink that wraps around adds kFeatureRing and seals the header again.
  virtual void begin(const FileHeader& header) = 0;
  // `frame` is the whole frame, starting with `header`.
  virtual void write(const FrameHeader& header, ByteSpan frame) = 0;
};

// Appends to a descriptor that the caller owns.
class DescriptorSink final : public FrameSink {
 public:
  DescriptorSink(int fd, std::string name) : fd_(fd), name_(std::move(name)) {}

  void begin(const FileHeader& header) override;
  void write(const FrameHeader& header, ByteSpan frame) override;

 private:
  int fd_;
  std::string name_;
};

}  // namespace kreel
