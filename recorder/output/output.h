// Where the trace goes.
#pragma once

#include <memory>
#include <optional>
#include <string>

#include "format/base/options.h"
#include "format/file/write/trace_writer.h"

namespace kreel::recorder {

enum class WhenFull : uint8_t { overwrite, stop };

struct OutputOptions {
  std::string path = "trace.kreel";  // "-" for standard output
  bool is_path_given = false;
  bool is_relayed = false;  // to `kreel record --ssh`, through standard output
  std::optional<uint64_t> max_size;
  std::optional<WhenFull> when_full;
  std::optional<uint64_t> min_free;
  std::string folder;  // --output-dir
  std::optional<uint64_t> max_total;

  void declare(Options& options);
};

// What became of a file that was taken from under the recorder.
struct TakenOutput {
  std::string message;
  bool is_replaced = false;  // by a new file, which begins with the next segment
};

// Until `begin` is called, an output has replaced nothing, and leaves nothing behind when destroyed: a
// recording that fails to start costs no older trace. `begin`, `write`, `sync` and `stop_reason` are called
// on the output thread, where they may take their time; what they throw ends the recording.
class Output : public FrameSink {
 public:
  // For messages.
  virtual std::string name() const = 0;
  // If so, the command's standard output is sent to standard error.
  virtual bool is_standard_output() const = 0;
  // Told what will be recorded, while a refusal still costs nothing.
  virtual void expect(const TraceInfo&) {}
  // May lower the writer's sizes, before it is made.
  virtual void shape(WriterOptions&) const {}

  // Returns when what was written would survive a power cut.
  virtual void sync() = 0;
  // Asked after each write. An answer ends the recording cleanly; the frames that finish it still come.
  virtual std::optional<std::string> stop_reason() const { return std::nullopt; }
  // Asked after each sync, and answered once for each time that it happens.
  virtual std::optional<TakenOutput> look_after_file() { return std::nullopt; }
  // The bytes that it holds. Asked after each write.
  virtual uint64_t size() const = 0;
  // The samples that it had no room for. Asked after the last write.
  virtual uint64_t dropped() const { return 0; }
  // Whether newer frames have replaced older ones. Asked after the last write.
  virtual bool has_wrapped() const { return false; }
};

std::unique_ptr<Output> open_output(const OutputOptions& options);

}  // namespace kreel::recorder
