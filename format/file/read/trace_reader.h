// Opens a trace. Reading needs nothing from the local machine or from the recorded one.
#pragma once

#include "format/base/file.h"
#include "format/file/read/cursor.h"
#include "format/model/cgroup_pool.h"

namespace kreel {

class JoinedFiles;
class PipeSource;
class TraceIndex;

class TraceReader {
 public:
  // A regular file is read through its index, and anything else as a pipe. `name` is for messages. Throws an
  // Error that says why if nothing can be read. `head` is what the caller has already taken from a pipe.
  TraceReader(UniqueFd fd, std::string name, Bytes head = {});
  // Several files as one recording.
  TraceReader(JoinedFiles files, std::string name);
  // "-" is standard input.
  static TraceReader open(const std::string& path);

  // For a trace that was unpacked or imported: keeps its file open, which tells outputs not to replace it.
  void keep_open(UniqueFd original) { original_ = std::make_shared<const UniqueFd>(std::move(original)); }

  const std::string& name() const { return name_; }
  const TraceInfo& info() const;
  // What is known before the events are read. For a pipe, that is only the time at which the trace begins.
  const TraceStatus& status() const;

  // A file can be read any number of times, from several threads at once; a pipe once.
  bool is_file() const { return pipe_ == nullptr; }
  // Null for a file.
  PipeSource* pipe() const { return pipe_.get(); }
  // Null unless it has several files, or is a folder.
  const JoinedFiles* joined() const { return joined_.get(); }
  uint64_t file_size() const;
  Cursor read(ReadOptions options = {}) const;
  // For a file of a larger recording. The placement applies to tasks and modules, and not to times.
  Cursor read(ReadOptions options, const Cursor::Names& names, Placement placement) const;
  // The cgroups of the tasks that have been read so far.
  CgroupPool& cgroups() const { return *cgroups_; }

 private:
  std::string name_;
  std::shared_ptr<const UniqueFd> original_;
  TraceId trace_id_{};
  std::shared_ptr<const TraceIndex> index_;
  std::shared_ptr<PipeSource> pipe_;
  std::shared_ptr<const JoinedFiles> joined_;
  std::shared_ptr<CgroupPool> cgroups_ = std::make_shared<CgroupPool>();
};

// Creates a nameless file in $TMPDIR, which disappears when it is closed.
UniqueFd open_scratch_file();
// Creates a scratch file that holds `head`, followed by the rest of the input from `fd`.
UniqueFd copy_to_scratch_file(int fd, const std::string& name, ByteSpan head);

}  // namespace kreel
