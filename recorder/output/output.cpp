#include "recorder/output/output.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>

#include "format/base/error.h"
#include "format/base/file.h"

namespace kreel {
namespace {

// Appends to a descriptor.
class StreamOutput : public Output {
 public:
  StreamOutput(UniqueFd fd, std::string name, bool is_standard_output)
      : fd_(std::move(fd)), name_(std::move(name)), is_standard_output_(is_standard_output) {}

  std::string name() const override { return name_; }
  bool is_standard_output() const override { return is_standard_output_; }
  uint64_t size() const override { return size_; }

  void begin(const FileHeader& header) override { append(bytes_of(header)); }
  void write(const FrameHeader&, ByteSpan frame) override { append(frame); }
  void sync() override {
    // Pipes and most devices have nothing to sync, and say so with EINVAL.
    if (fdatasync(fd_.get()) != 0 && errno != EINVAL) throw SystemError("cannot write " + name_);
  }

 private:
  void append(ByteSpan bytes) {
    write_all(fd_.get(), bytes, name_);
    size_ += bytes.size();
  }

  UniqueFd fd_;
  std::string name_;
  bool is_standard_output_;
  uint64_t size_ = 0;
};

// A new file, which has a temporary name until the trace begins.
class FileOutput final : public StreamOutput {
 public:
  FileOutput(UniqueFd fd, std::string path, std::string temporary)
      : StreamOutput(std::move(fd), std::move(path), false), temporary_(std::move(temporary)) {}
  ~FileOutput() override {
    if (!temporary_.empty()) unlink(temporary_.c_str());
  }

  void begin(const FileHeader& header) override {
    StreamOutput::begin(header);
    const std::string path = name();
    if (rename(path.c_str(), (path + ".old").c_str()) != 0 && errno != ENOENT) {
      throw SystemError("cannot keep the existing " + path + " as " + path + ".old");
    }
    if (rename(temporary_.c_str(), path.c_str()) != 0) throw SystemError("cannot create " + path);
    temporary_.clear();
    // The name must survive a crash too.
    const std::string folder = path.substr(0, path.rfind('/') + 1) + ".";
    if (const UniqueFd fd(open(folder.c_str(), O_RDONLY | O_CLOEXEC)); fd) fsync(fd.get());
  }

 private:
  std::string temporary_;
};

bool names_standard_output(const std::string& path) {
  return path == "-" || path == "/dev/stdout" || path == "/dev/fd/1" || path == "/proc/self/fd/1";
}

}  // namespace

void OutputOptions::declare(Options& options) {
  options.value("-o,--output", "FILE", "Where to write; - for standard output (default: trace.kreel)",
                store(path));
}

std::unique_ptr<Output> open_output(const OutputOptions& options) {
  const std::string& path = options.path;
  if (path.empty()) throw UsageError("-o needs a file name");
  if (names_standard_output(path)) {
    if (isatty(STDOUT_FILENO) != 0) {
      throw UsageError("a trace is not for a terminal; send it to a file, or into 'kreel COMMAND -'");
    }
    UniqueFd fd(fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 3));
    if (!fd) throw SystemError("cannot write to standard output");
    return std::make_unique<StreamOutput>(std::move(fd), "standard output", true);
  }
  struct stat status {};
  if (stat(path.c_str(), &status) == 0 && !S_ISREG(status.st_mode)) {
    return std::make_unique<StreamOutput>(open_file(path, O_WRONLY | O_NOCTTY), path, false);
  }
  std::string temporary = path + ".XXXXXX";
  UniqueFd fd(mkostemp(temporary.data(), O_CLOEXEC));
  if (!fd) throw SystemError("cannot create " + path);
  return std::make_unique<FileOutput>(std::move(fd), path, temporary);
}

}  // namespace kreel
