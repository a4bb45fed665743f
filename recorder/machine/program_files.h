// The ELF files that programs have mapped, or will map.
#pragma once

#include <set>
#include <span>
#include <string>
#include <vector>

#include "format/base/ids.h"

namespace kreel::recorder {

// Collects each file once, whatever its paths, and leaves out what is not a readable ELF file.
class ProgramFiles {
 public:
  void add_file(const std::string& path);
  void add_process(Pid pid);
  // Adds the program with its libraries, as the dynamic linker will probably find them. Wrappers such as
  // `env` and `timeout` have the real program among their arguments, so each argument that names a program
  // counts too.
  void add_command(std::span<const std::string> arguments);
  void add_system_libc();

  const std::vector<std::string>& paths() const { return paths_; }

 private:
  bool add_if_new(const std::string& path);
  void add_with_libraries(const std::string& path);
  void add_library(std::string_view name, const std::string& first_folders);

  std::vector<std::string> paths_;
  std::set<std::pair<uint64_t, uint64_t>> known_;  // by device and inode
  std::string library_path_;
};

}  // namespace kreel::recorder
