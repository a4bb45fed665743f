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
  int64_t seen_unix_ns = 0;  // when it was known to be mapped, by the clock that files are stamped by
};

// Whether it is the kernel's own code for 32-bit programs, which each gets at its exec.
bool shows_32_bit_program(const MappedFile& file);
// Whether it is memory without a file of its own name, as generated code is.
bool is_anonymous(const MappedFile& file);
// Anonymous code belongs to one program of one process: `pid`, since `exec_time`. Its module is named after
// the map file that runtimes write.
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
