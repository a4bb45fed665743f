#include "recorder/output/append_output.h"

#include <fmt/core.h>

#include <algorithm>

#include "format/base/units.h"
#include "format/codec/compression.h"
#include "format/tables/index_table.h"

namespace kreel {
namespace {

constexpr uint64_t kEndFrameBytes = 256;
// A file's last block is taken whole.
constexpr uint64_t kBlockBytes = 4096;

// By the time that a frame does not fit, the recorder has queued more, and it needs a while to stop. So the
// trace is ended here: later frames are dropped, but for symbols, which may name the events that were kept.
class AppendOutput final : public FileOutput {
 public:
  AppendOutput(std::unique_ptr<TraceFile> file, std::optional<uint64_t> max_size,
               std::optional<uint64_t> min_free)
      : FileOutput(std::move(file), max_size, Wrapping::none),
        reserve_(max_size ? 0 : file_->reserve(min_free)) {}

  void write(const FrameHeader& header, ByteSpan frame) override {
    const uint64_t room = room_left();
    const uint64_t for_symbols = std::min<uint64_t>(size() / 32, 1 << 20);
    is_full_ = is_full_ || (size() > 0 && header.kind != FrameKind::end && frame.size() + for_symbols > room);
    if (!is_full_) {
      put(header, frame);
    } else if (header.kind == FrameKind::symbols && frame.size() <= room) {
      put_next(header.kind, frame.subspan(sizeof header));
    } else if (header.kind == FrameKind::end) {
      end_early();
    }
  }

  std::optional<std::string> stop_reason() const override {
    if (!is_full_) return std::nullopt;
    return fmt::format("stopping, as {}; the trace keeps the first {}",
                       max_size_ ? "it has reached --max-size" : "the disk is nearly full",
                       format_count(samples_, "event"));
  }

 private:
  // Besides that for the end frame.
  uint64_t room_left() const {
    const auto above = [](uint64_t have, uint64_t need) { return have - std::min(have, need); };
    if (max_size_) return above(*max_size_, size() + kEndFrameBytes);
    const auto disk = reserve_ > 0 ? file_->disk() : std::nullopt;
    return disk ? above(disk->free, reserve_ + kEndFrameBytes + kBlockBytes) : UINT64_MAX;
  }

  void put(const FrameHeader& header, ByteSpan frame) {
    last_ = header;
    if (header.kind == FrameKind::events && header.payload_size > 0)
      horizon_ = std::max(horizon_, header.last_time);
    samples_ += header.sample_count;
    sink_.write(header, frame);
  }

  // Writes a frame without events as the successor of the last one.
  void put_next(FrameKind kind, ByteSpan table) {
    FrameHeader header{.kind = kind,
                       .segment = last_.segment + (last_.kind == FrameKind::index ? 1 : 0),
                       .sequence = last_.sequence + 1,
                       .first_time = last_.watermark,
                       .last_time = last_.watermark,
                       .watermark = last_.watermark,
                       .horizon = horizon_,
                       .table_size = static_cast<uint32_t>(table.size())};
    header.seal(sink_.trace_id(), table);
    Bytes frame;
    append(frame, bytes_of(header));
    append(frame, table);
    put(header, frame);
  }

  // Observation ends at the watermark: of what happened later, some was in the frames that were dropped.
  void end_early() {
    const auto index_size = static_cast<uint32_t>(last_.kind == FrameKind::index ? last_.frame_size() : 0);
    Bytes table;
    Compressor(1).compress(encode_end({last_.watermark, index_size}), table);
    put_next(FrameKind::end, table);
    if (max_size_) return;
    sync();
    throw file_->reserve_reached(reserve_);
  }

  const uint64_t reserve_;
  FrameHeader last_;
  Time horizon_{};
  uint64_t samples_ = 0;
  bool is_full_ = false;
};

}  // namespace

std::unique_ptr<Output> make_append_output(std::unique_ptr<TraceFile> file, std::optional<uint64_t> max_size,
                                           std::optional<uint64_t> min_free) {
  return std::make_unique<AppendOutput>(std::move(file), max_size, min_free);
}

}  // namespace kreel
