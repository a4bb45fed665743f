#pragma once

#include <functional>

#include "format/file/write/frame_sink.h"

namespace kreel::recorder {

// Takes the writer's frames on the drain thread, in bounded memory and without waiting for a disk.
class Destination : public FrameSink {
 public:
  // While this is false, the ring buffers are not read. The kernel then drops events, and counts them.
  virtual bool has_room() const = 0;
  // Asks for what was written so far to be made durable.
  virtual void sync() = 0;
  // How long the last sync took.
  virtual Duration sync_time() const { return {}; }
  // Calls `done` on the drain thread once all earlier writes and syncs have finished.
  virtual void after_writing(std::function<void()> done) = 0;
  // The size of the stored trace, in bytes.
  virtual uint64_t size() const = 0;

  // The number of the segment being written.
  uint32_t segment() const { return segment_; }
  // The bytes of all frames so far, including those that have since been overwritten.
  uint64_t bytes_taken() const { return bytes_taken_; }

 protected:
  uint32_t segment_ = 0;
  uint64_t bytes_taken_ = 0;
};

}  // namespace kreel::recorder
