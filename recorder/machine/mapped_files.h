// The files that processes have mapped, and their build ids. Any call here can block forever, on the lock of
// a hung process or on an unresponsive file system.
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

// Whether a file's timestamp is later than `seen_unix_ns`. A timestamp in the future comes from another
// clock, so it gives false.
bool is_stamped_since(int64_t stamp_ns, int64_t seen_unix_ns);

// "/proc/PID". That folder is nearly empty once the main thread has exited, so then a live thread's is used.
std::string process_folder(Pid pid);

// A process's executable mappings, without build ids. Empty if it has gone.
std::vector<MappedFile> read_mappings(Pid pid);
// Leads to the mapped file even if deleted. Opening it needs privilege, and a lock that a hung task may hold.
std::string path_of_mapping(const std::string& folder, uint64_t start, uint64_t end);

// Reads build ids from the files. The kernel could put them in its mmap records, but on most kernels since
// 5.12 that mislabels the records of every other perf user, which crashes a concurrent `perf record`.
class BuildIds {
 public:
  // Sets the build id, if the file is found unchanged since it was mapped. If it has changed, clears the
  // inode, which now belongs to another program. Thread-safe.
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
