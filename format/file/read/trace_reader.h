// Opens a trace. Reading needs nothing from the local machine or from the recorded one.
#pragma once

#include "format/base/file.h"
#include "format/file/read/cursor.h"
#include "format/model/cgroup_pool.h"

namespace kreel {

class PipeSource;
class TraceIndex;

class TraceReader {
 public:
  // A regular file is read through its index, and anything else as a pipe. `name` is for messages. Throws an
  // Error that says why if nothing can be read. `head` is what the caller has already taken from a pipe.
  TraceReader(UniqueFd fd, std::string name, Bytes head = {});
  // "-" is standard input.
  static TraceReader open(const std::string& path);

  const std::string& name() const { return name_; }
  const TraceInfo& info() const;
  // What is known before the events are read. For a pipe, that is only the time at which the trace begins.
  const TraceStatus& status() const;

  // A file can be read any number of times, from several threads at once; a pipe once.
  bool is_file() const { return index_ != nullptr; }
  // Null for a file.
  PipeSource* pipe() const { return pipe_.get(); }
  uint64_t file_size() const;
  Cursor read(ReadOptions options = {}) const;
  // The cgroups of the tasks that have been read so far.
  CgroupPool& cgroups() const { return *cgroups_; }

 private:
  std::string name_;
  TraceId trace_id_{};
  std::shared_ptr<const TraceIndex> index_;
  std::shared_ptr<PipeSource> pipe_;
  std::shared_ptr<CgroupPool> cgroups_ = std::make_shared<CgroupPool>();
};

// Creates a nameless file in $TMPDIR, which disappears when it is closed.
UniqueFd open_scratch_file();
// Creates a scratch file that holds `head`, followed by the rest of the input from `fd`.
UniqueFd copy_to_scratch_file(int fd, const std::string& name, ByteSpan head);

}  // namespace kreel
