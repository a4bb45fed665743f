// What a recording is written into. Errors say what became of the trace, and what would help.
#pragma once

#include <memory>
#include <optional>
#include <string>

#include "format/base/error.h"
#include "format/base/file.h"

namespace kreel {

inline constexpr std::string_view kStandardOutput = "standard output";

struct DiskSpace {
  uint64_t free = 0;  // to users other than root
  uint64_t total = 0;
};

enum class FileFate : uint8_t { in_place, moved, deleted, overwritten };

// As it is, this is a descriptor that is already open: a pipe, a device, or a redirected standard output.
class TraceFile {
 public:
  TraceFile(UniqueFd fd, std::string name);
  virtual ~TraceFile() = default;

  // From any thread.
  virtual std::string name() const { return name_; }
  // Nothing if it is not on a disk of known size.
  virtual std::optional<DiskSpace> disk() const;
  // The space to leave free on its disk, by --min-free or by default. Throws if there is no more than that.
  uint64_t reserve(std::optional<uint64_t> asked) const;
  Error reserve_reached(uint64_t reserve) const;

  // Writes the first bytes. They must be a trace that opens, as a file has its name only from here on.
  virtual void start(ByteSpan bytes) { append(bytes); }
  void append(ByteSpan bytes);
  void write_at(ByteSpan bytes, uint64_t offset);
  void truncate(uint64_t size);
  void sync();
  // After the frame that ends the trace.
  virtual void finish() {}

  // Whether it was taken from under its writer. `start` is what its first bytes were.
  virtual FileFate fate(ByteSpan start) const;
  // A file, not yet started, to carry on in after that. Throws if there can be none.
  virtual std::unique_ptr<TraceFile> make_successor();

 protected:
  static std::optional<DiskSpace> space_on(int fd);

  UniqueFd fd_;
  const std::string name_;
  bool is_started_ = true;

 private:
  Error explain(const SystemError& error);

  const bool had_name_;
};

// A file that does not exist until `start`. One that has its name is then kept as NAME.old.
class NewFile : public TraceFile {
 public:
  // Throws if it could not be created.
  explicit NewFile(const std::string& path);

  std::optional<DiskSpace> disk() const override { return space_on(folder_.get()); }
  void start(ByteSpan bytes) override;
  void finish() override;
  FileFate fate(ByteSpan start) const override;
  std::unique_ptr<TraceFile> make_successor() override;

 protected:
  void remove_if_emptied() const;
  void sync_folder() const;

 private:
  std::string create_temporary();
  bool has_its_name() const;

  UniqueFd folder_;
};

// "-" is standard output. Throws if the path is unusable, or cannot hold a ring and is to.
std::unique_ptr<TraceFile> open_trace_file(const std::string& path, bool for_ring);

}  // namespace kreel
