#include "recorder/session/queued_output.h"

#include "recorder/machine/clock.h"

namespace kreel::recorder {
namespace {

// The memory that a queued job takes besides its frame.
constexpr size_t kJobBytes = 256;

}  // namespace

QueuedOutput::QueuedOutput(Output& output, Worker& worker, size_t capacity, Listener listener)
    : output_(output), worker_(worker), capacity_(capacity), listener_(std::move(listener)) {}

void QueuedOutput::post(size_t bytes, std::function<void()> action) {
  queued_ += bytes + kJobBytes;
  worker_.post([this, bytes, action = std::move(action)]() mutable -> Reply {
    std::exception_ptr error;
    try {
      if (!has_failed_) action();
    } catch (...) {
      has_failed_ = true;
      error = std::current_exception();
    }
    action = nullptr;
    size_ = output_.size();
    std::unique_lock lock(mutex_);
    const bool had_room = has_room();
    queued_ -= bytes + kJobBytes;
    lock.unlock();
    has_shrunk_.notify_one();
    if (error) std::rethrow_exception(error);
    if (incident_)
      return [this, incident = *std::exchange(incident_, std::nullopt)] { listener_.on_incident(incident); };
    if (const auto reason = has_asked_to_stop_ ? std::nullopt : output_.stop_reason()) {
      has_asked_to_stop_ = true;
      return [this, reason] { listener_.on_stop(*reason); };
    }
    // The drain thread ignores the ring buffers while there is no room. An empty reply wakes it.
    return !had_room && has_room() ? Reply([] {}) : Reply();
  });
}

void QueuedOutput::begin(const FileHeader& header) {
  post(0, [this, header] { output_.begin(header); });
}

void QueuedOutput::write(const FrameHeader& header, ByteSpan frame) {
  segment_ = header.segment;
  bytes_taken_ += frame.size();
  {
    std::unique_lock lock(mutex_);
    const auto fits = [&] { return queued_ == 0 || queued_ + frame.size() <= capacity_; };
    while (!has_shrunk_.wait_for(lock, std::chrono::milliseconds(100), fits)) listener_.while_waiting();
  }
  post(frame.size(),
       [this, header, copy = Bytes(frame.begin(), frame.end())] { output_.write(header, copy); });
}

void QueuedOutput::sync() {
  post(0, [this, number = ++syncs_asked_, asked = now()] {
    // On a slow disk, syncs would pile up faster than they finish. A later one covers this one.
    if (number < syncs_asked_ && now() - last_sync_ < std::chrono::seconds(1)) return;
    output_.sync();
    last_sync_ = now();
    sync_time_ = last_sync_ - asked;
    incident_ = output_.check_file();
  });
}

void QueuedOutput::after_writing(std::function<void()> done) {
  worker_.post([this, done = std::move(done)] { return has_failed_ ? Reply() : done; });
}

}  // namespace kreel::recorder
