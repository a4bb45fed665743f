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

// Reports that another program has moved, deleted or overwritten the trace file.
struct FileIncident {
  std::string message;
  bool is_replaced = false;  // by a new file, which begins with the next segment
};

// Until `begin` is called, an output replaces no file and leaves none behind, so a recording that fails to
// start keeps the older trace. `begin`, `write`, `sync` and `stop_reason` are called on the output thread and
// may block. An exception from them ends the recording.
class Output : public FrameSink {
 public:
  // For messages.
  virtual std::string name() const = 0;
  // If so, the command's standard output is sent to standard error.
  virtual bool is_standard_output() const = 0;
  // Called before recording starts, so that the output can throw if it is too small for these events.
  virtual void expect(const TraceInfo&) {}
  // May lower the chunk and segment sizes, before the writer is made.
  virtual void shape(WriterOptions&) const {}

  // Returns when what was written would survive a power cut.
  virtual void sync() = 0;
  // Called after each write. A reason stops the recording cleanly; the final frames are still written.
  virtual std::optional<std::string> stop_reason() const { return std::nullopt; }
  // Called after each sync. Reports each move, deletion or overwrite of the file once.
  virtual std::optional<FileIncident> check_file() { return std::nullopt; }
  // The size of the trace in bytes. Called after each write.
  virtual uint64_t size() const = 0;
  // The number of samples that did not fit. Called after the last write.
  virtual uint64_t dropped() const { return 0; }
  // The size of a ring file, if it is one.
  virtual std::optional<uint64_t> ring_size() const { return std::nullopt; }
  // Whether newer frames have replaced older ones. Called after the last write.
  virtual bool has_wrapped() const { return false; }
};

std::unique_ptr<Output> open_output(const OutputOptions& options);

}  // namespace kreel::recorder
