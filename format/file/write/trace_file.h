// The destination of a recording. Its errors say what happened to the trace, and what the user can do.
#pragma once

#include <memory>
#include <optional>
#include <string>

#include "format/base/error.h"
#include "format/base/file.h"

namespace kreel {

inline constexpr std::string_view kStandardOutput = "standard output";

struct DiskSpace {
  uint64_t free = 0;  // bytes available to users other than root
  uint64_t total = 0;
};

enum class FileFate : uint8_t { in_place, moved, deleted, overwritten };

// The base class writes to an already open descriptor: a pipe, a device, or a redirected standard output.
class TraceFile {
 public:
  TraceFile(UniqueFd fd, std::string name);
  virtual ~TraceFile() = default;

  // May be called from any thread.
  virtual std::string name() const { return name_; }
  // Nothing if it is not on a disk of known size.
  virtual std::optional<DiskSpace> disk() const;
  // The bytes to keep free on the disk: `asked` (--min-free) or a default. Throws if that leaves no room.
  uint64_t reserve(std::optional<uint64_t> asked) const;
  Error reserve_reached(uint64_t reserve) const;

  // Writes the first bytes. They must form a readable trace, because a NewFile becomes visible at this point.
  virtual void start(ByteSpan bytes) { append(bytes); }
  void append(ByteSpan bytes);
  void write_at(ByteSpan bytes, uint64_t offset);
  void truncate(uint64_t size);
  void sync();
  // Call after writing the end frame.
  virtual void finish() {}

  // Whether another process moved, deleted or overwrote the file. `start` is what its first bytes should be.
  virtual FileFate fate(ByteSpan start) const;
  // Returns a new, unstarted file in which to continue after such a change. Throws if that is impossible.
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

// A file that is created by start(). An existing file of the same name is then renamed to NAME.old.
class NewFile : public TraceFile {
 public:
  // Throws if the file cannot be created at `path`.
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

// "-" is standard output. Throws if the path is unusable, or if `for_ring` is set and the path is a stream.
std::unique_ptr<TraceFile> open_trace_file(const std::string& path, bool for_ring);

}  // namespace kreel
