#pragma once

#include <functional>

#include "format/file/write/frame_sink.h"

namespace kreel::recorder {

// Takes the writer's frames on the drain thread, in bounded memory and without waiting for a disk.
class Destination : public FrameSink {
 public:
  // While there is none, the rings are left alone: the kernel then drops events, and counts them.
  virtual bool has_room() const = 0;
  // Asks for what was written so far to be made durable.
  virtual void sync() = 0;
  // How long the last one took.
  virtual Duration sync_time() const { return {}; }
  // Calls `done` on the drain thread once all that was asked so far has happened.
  virtual void after_writing(std::function<void()> done) = 0;
  // Bytes of the trace that it holds.
  virtual uint64_t size() const = 0;

  // The number of the segment being written.
  uint32_t segment() const { return segment_; }

 protected:
  uint32_t segment_ = 0;
};

}  // namespace kreel::recorder
