#pragma once

#include <mutex>

#include "format/file/write/file_sink.h"
#include "format/model/trace_end.h"
#include "recorder/output/output.h"

namespace kreel::recorder {

// Room for a few of the largest events that the kernel makes.
inline constexpr uint64_t kLeastMaxSize = 64 << 10;

// Who wraps the frames into a ring file: nobody, this process, or the `kreel record --ssh` that gets them.
enum class Wrapping : uint8_t { none, here, elsewhere };

// A file or a stream, with frames and segments sized to the room that it has.
class FileOutput : public Output {
 public:
  FileOutput(std::unique_ptr<TraceFile> file, std::optional<uint64_t> max_size, Wrapping wrapping);

  std::string name() const override;
  bool is_standard_output() const override { return name() == kStandardOutput; }
  void expect(const TraceInfo& info) override;
  void shape(WriterOptions& options) const override;

  void begin(const FileHeader& header) override { sink_->begin(header); }
  void write(const FrameHeader& header, ByteSpan frame) override;
  void sync() override { file_->sync(); }
  std::optional<FileIncident> check_file() override;
  uint64_t size() const override { return sink_->size(); }
  std::optional<uint64_t> ring_size() const override {
    return wrapping_ == Wrapping::none ? std::nullopt : max_size_;
  }
  bool has_wrapped() const override { return written_ > size(); }

 protected:
  TraceFile& file() const { return *file_; }
  Time watermark() const { return last_.watermark; }
  // Makes and writes a frame without events, numbered to follow the last frame.
  void put_next(FrameKind kind, ByteSpan table);
  // Ends the trace in this file, without the writer.
  void put_end(TraceEnd end);

  const std::optional<uint64_t> max_size_;

 private:
  void put(const FrameHeader& header, ByteSpan frame);
  void open_sink();
  void change_file();

  mutable std::mutex mutex_;  // keeps name() from reading file_ while it is replaced
  std::unique_ptr<TraceFile> file_;
  std::unique_ptr<TraceFile> successor_;
  FileFate fate_ = FileFate::in_place;  // of file_, as last reported
  std::optional<FileSink> sink_;
  FrameHeader last_;
  Time horizon_{};
  const Wrapping wrapping_;
  uint64_t written_ = sizeof(FileHeader);
  uint64_t description_bytes_ = 0;  // of the frame that starts every segment
};

}  // namespace kreel::recorder
