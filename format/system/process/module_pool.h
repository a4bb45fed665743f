#pragma once

#include <absl/container/flat_hash_map.h>

#include <string>

#include "format/base/ids.h"
#include "format/base/time.h"
#include "format/model/module.h"

namespace kreel {

// An executable mapping as the kernel describes it, in an MMAP2 record or a line of a `maps` file.
struct MappedFile {
  uint64_t start = 0;
  uint64_t end = 0;
  uint64_t offset = 0;
  std::string path;
  std::string build_id;  // raw bytes; empty if unknown
  uint64_t device = 0;   // with the inode, tells apart files that have no build id; 0 if unknown
  uint64_t inode = 0;
  int64_t seen_unix_ns = 0;  // a time at which it was mapped, comparable with file timestamps
};

// Whether this is the 32-bit vDSO or signal page, which the kernel maps into every 32-bit program at exec.
bool shows_32_bit_program(const MappedFile& file);
// Whether this is memory without a regular file behind it, such as JIT-compiled code.
bool is_anonymous(const MappedFile& file);
// The module of anonymous code is identified by `pid` and `exec_time`. It is named /tmp/perf-PID.map, after
// the file in which JIT runtimes list their symbols.
Module module_of(const MappedFile& file, Pid pid, Time exec_time);

// Gives all the mappings of one body of code the same Module.
class ModulePool {
 public:
  // The offsets of anonymous code are its addresses.
  Mapping mapping_for(const MappedFile& file, Pid pid, Time exec_time);

  // Drops the modules that no mapping uses. Cheap to call often.
  void sweep();
  size_t memory() const { return memory_; }

 private:
  absl::flat_hash_map<ModuleKey, std::shared_ptr<const Module>> modules_;
  size_t memory_ = 0;
  size_t sweep_at_ = 0;
};

}  // namespace kreel
