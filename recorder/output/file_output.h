#pragma once

#include "format/write/file_sink.h"
#include "recorder/output/output.h"

namespace kreel {

// Room for a few of the largest events that the kernel makes.
inline constexpr uint64_t kLeastMaxSize = 64 << 10;

// Who makes a ring of the frames, if anybody.
enum class Wrapping : uint8_t { none, here, elsewhere };

// A file or a stream, with frames and segments sized to the room that it has.
class FileOutput : public Output {
 public:
  FileOutput(std::unique_ptr<TraceFile> file, std::optional<uint64_t> max_size, Wrapping wrapping);

  std::string name() const override { return file_->name(); }
  bool is_standard_output() const override { return file_->name() == kStandardOutput; }
  void expect(const TraceInfo& info) override;
  void shape(WriterOptions& options) const override;

  void begin(const FileHeader& header) override { sink_.begin(header); }
  void write(const FrameHeader& header, ByteSpan frame) override;
  void sync() override { file_->sync(); }
  uint64_t size() const override { return sink_.size(); }
  bool has_wrapped() const override { return written_ > sink_.size(); }

 protected:
  const std::unique_ptr<TraceFile> file_;
  const std::optional<uint64_t> max_size_;
  FileSink sink_;

 private:
  const Wrapping wrapping_;
  uint64_t written_ = sizeof(FileHeader);
  uint64_t description_bytes_ = 0;  // of the frame that starts every segment
};

}  // namespace kreel
