#include "recorder/output/append_output.h"

#include <fmt/core.h>

#include <algorithm>

#include "format/base/units.h"

namespace kreel::recorder {
namespace {

constexpr uint64_t kEndFrameBytes = 256;
// A file's last block takes its full size on the disk.
constexpr uint64_t kBlockBytes = 4096;

// When a frame does not fit, the recorder has queued more and needs time to stop. So this class ends the
// trace itself and drops later frames, except symbols frames, which may name the events that were kept.
class AppendOutput final : public FileOutput {
 public:
  AppendOutput(std::unique_ptr<TraceFile> file, std::optional<uint64_t> max_size,
               std::optional<uint64_t> min_free)
      : FileOutput(std::move(file), max_size, Wrapping::none),
        reserve_(max_size ? 0 : this->file().reserve(min_free)) {}

  void write(const FrameHeader& header, ByteSpan frame) override {
    const uint64_t room = room_left();
    const uint64_t for_symbols = std::min<uint64_t>(size() / 32, 1 << 20);
    is_full_ = is_full_ || (size() > 0 && header.kind != FrameKind::end && frame.size() + for_symbols > room);
    if (!is_full_) {
      samples_ += header.sample_count;
      FileOutput::write(header, frame);
    } else if (header.kind == FrameKind::symbols && frame.size() <= room) {
      put_next(header.kind, frame.subspan(sizeof header));
    } else if (header.kind == FrameKind::end) {
      end_early(header);
    } else if (header.kind == FrameKind::events && header.payload_size > 0) {
      dropped_from_ = std::min(dropped_from_.value_or(kEndOfTime), header.first_time);
      dropped_ += header.sample_count;
    }
  }

  uint64_t dropped() const override { return dropped_; }

  std::optional<std::string> stop_reason() const override {
    if (!is_full_) return std::nullopt;
    return fmt::format("stopping, as {}; the trace keeps the first {}",
                       max_size_ ? "it has reached --max-size" : "the disk is nearly full",
                       format_count(samples_, "event"));
  }

 private:
  // The bytes that may still be written, leaving room for the end frame.
  uint64_t room_left() const {
    const auto above = [](uint64_t have, uint64_t need) { return have - std::min(have, need); };
    if (max_size_) return above(*max_size_, size() + kEndFrameBytes);
    const auto disk = reserve_ > 0 ? file().disk() : std::nullopt;
    return disk ? above(disk->free, reserve_ + kEndFrameBytes + kBlockBytes) : UINT64_MAX;
  }

  // Frames are not in time order, so dropped events can be older than some that were kept. The end frame
  // records the time from which events were dropped, and how many.
  void end_early(const FrameHeader& end) {
    const Time time = std::max(end.watermark, end.horizon);
    if (dropped_from_) dropped_from_ = std::clamp(*dropped_from_, watermark(), time);
    put_end({.time = time, .dropped_from = dropped_from_, .dropped = dropped_});
    if (max_size_) return;
    sync();
    throw file().reserve_reached(reserve_);
  }

  const uint64_t reserve_;
  uint64_t samples_ = 0;
  std::optional<Time> dropped_from_;
  uint64_t dropped_ = 0;
  bool is_full_ = false;
};

}  // namespace

std::unique_ptr<Output> make_append_output(std::unique_ptr<TraceFile> file, std::optional<uint64_t> max_size,
                                           std::optional<uint64_t> min_free) {
  return std::make_unique<AppendOutput>(std::move(file), max_size, min_free);
}

}  // namespace kreel::recorder
