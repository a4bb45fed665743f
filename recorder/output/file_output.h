#pragma once

#include <mutex>

#include "format/file/write/file_sink.h"
#include "format/model/trace_end.h"
#include "recorder/output/output.h"

namespace kreel::recorder {

// Room for a few of the largest events that the kernel makes.
inline constexpr uint64_t kLeastMaxSize = 64 << 10;

// Who makes a ring of the frames, if anybody.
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
  std::optional<TakenOutput> look_after_file() override;
  uint64_t size() const override { return sink_->size(); }
  bool has_wrapped() const override { return written_ > size(); }

 protected:
  TraceFile& file() const { return *file_; }
  Time watermark() const { return last_.watermark; }
  // Writes a frame without events as the successor of the last one.
  void put_next(FrameKind kind, ByteSpan table);
  // Ends the trace in this file, without the writer.
  void put_end(TraceEnd end);

  const std::optional<uint64_t> max_size_;

 private:
  void put(const FrameHeader& header, ByteSpan frame);
  void open_sink();
  void change_file();

  mutable std::mutex mutex_;  // for name, against a change of file_
  std::unique_ptr<TraceFile> file_;
  std::unique_ptr<TraceFile> successor_;
  FileFate fate_ = FileFate::in_place;  // of file_, as last told
  std::optional<FileSink> sink_;
  FrameHeader last_;
  Time horizon_{};
  const Wrapping wrapping_;
  uint64_t written_ = sizeof(FileHeader);
  uint64_t description_bytes_ = 0;  // of the frame that starts every segment
};

}  // namespace kreel::recorder
