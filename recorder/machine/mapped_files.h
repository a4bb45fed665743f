// The files that processes have mapped, and their build ids. Everything here can block for good, on a hung
// process's lock or on a stranger's file system.
#pragma once

#include <absl/container/flat_hash_map.h>
#include <sys/stat.h>

#include <mutex>

#include "format/system/process/module_pool.h"

namespace kreel::recorder {

// Differs between files, and after a file is written to.
struct FileStamp {
  uint64_t device = 0;
  uint64_t inode = 0;
  int64_t size = 0;
  int64_t modified_ns = 0;

  static FileStamp of(int file);
  bool operator==(const FileStamp&) const = default;
};

// Whether a file's stamp lies after `seen_unix_ns`. One that lies in the future is of another clock, and says
// nothing.
bool is_stamped_since(int64_t stamp_ns, int64_t seen_unix_ns);

// "/proc/PID", or once the first thread has exited and left that nearly empty, the folder of another.
std::string process_folder(Pid pid);

// A process's executable mappings, without build ids. Empty if it has gone.
std::vector<MappedFile> read_mappings(Pid pid);
// The very file, deleted or not. Opening it takes privilege, and a lock that a hung process may hold.
std::string path_of_mapping(const std::string& folder, uint64_t start, uint64_t end);

// The kernel could put build ids in its records of mappings. But asking for that makes most kernels from 5.12
// on mislabel the records of every other listener, which crashes a `perf record` that runs beside us.
class BuildIds {
 public:
  // Sets the build id, if the file can be found as it was mapped. If it is found changed, clears the inode,
  // which then names another program. Thread-safe.
  void fill(Pid pid, MappedFile& file);

 private:
  struct Known {
    int64_t changed_ns;
    std::string build_id;
  };

  std::optional<std::string> read(const std::string& path, const struct stat& status);

  std::mutex mutex_;
  absl::flat_hash_map<std::pair<uint64_t, uint64_t>, Known> known_;  // by device and inode
};

}  // namespace kreel::recorder
