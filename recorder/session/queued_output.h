#pragma once

#include <atomic>
#include <condition_variable>

#include "recorder/output/destination.h"
#include "recorder/output/output.h"
#include "recorder/threads/worker.h"

namespace kreel::recorder {

// An Output behind a queue that `worker` empties. The queue holds `capacity` bytes, or one larger frame.
class QueuedOutput final : public Destination {
 public:
  // All are called on the drain thread.
  struct Listener {
    std::function<void(const std::string& reason)> on_stop;  // the output asks for the recording to end
    std::function<void(const FileIncident&)> on_incident;
    std::function<void()> while_waiting;  // now and then, while write waits
  };

  QueuedOutput(Output& output, Worker& worker, size_t capacity, Listener listener);
  // The worker's jobs use this object.
  ~QueuedOutput() override { worker_.join(); }

  void begin(const FileHeader& header) override;
  // Blocks only if one round of draining writes more than the half of the queue that has_room guarantees.
  void write(const FrameHeader& header, ByteSpan frame) override;
  bool has_room() const override { return queued_ <= capacity_ / 2; }
  void sync() override;
  Duration sync_time() const override { return sync_time_; }
  void after_writing(std::function<void()> done) override;
  uint64_t size() const override { return size_; }

 private:
  void post(size_t bytes, std::function<void()> action);

  Output& output_;
  Worker& worker_;
  const size_t capacity_;
  const Listener listener_;

  std::mutex mutex_;
  std::condition_variable has_shrunk_;
  std::atomic<size_t> queued_ = 0;
  std::atomic<uint64_t> size_ = 0;
  std::atomic<uint64_t> syncs_asked_ = 0;
  std::atomic<Duration> sync_time_{};
  // Only the worker uses these.
  Time last_sync_{};
  std::optional<FileIncident> incident_;  // not yet passed to the listener
  bool has_failed_ = false;
  bool has_asked_to_stop_ = false;
};

}  // namespace kreel::recorder
