#include "format/base/regular_file.h"

#include <linux/magic.h>
#include <sys/stat.h>
#include <sys/vfs.h>

#include <algorithm>
#include <array>

namespace kreel {
namespace {

bool is_made_by_kernel(int fd) {
  constexpr std::array<uint32_t, 6> kSystems{PROC_SUPER_MAGIC, SYSFS_MAGIC,      DEBUGFS_MAGIC,
                                             TRACEFS_MAGIC,    SECURITYFS_MAGIC, CGROUP2_SUPER_MAGIC};
  struct statfs system{};
  return fstatfs(fd, &system) == 0 && std::ranges::count(kSystems, static_cast<uint32_t>(system.f_type)) > 0;
}

}  // namespace

UniqueFd open_regular_file(const std::string& path, int flags, int folder) {
  // O_PATH does not open the file itself. Reopening through this handle gives the same file that was checked.
  const UniqueFd handle(openat(folder, path.c_str(), O_PATH | O_CLOEXEC | flags));
  struct stat named{};
  if (!handle || fstat(handle.get(), &named) != 0) return {};
  if (!S_ISREG(named.st_mode) || named.st_size == 0 || is_made_by_kernel(handle.get())) return {};

  constexpr int kReading = O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY;
  UniqueFd file(open(("/proc/self/fd/" + std::to_string(handle.get())).c_str(), kReading));
  if (!file && errno == ENOENT) file.reset(openat(folder, path.c_str(), kReading | flags));
  struct stat opened{};
  if (!file || fstat(file.get(), &opened) != 0) return {};
  return opened.st_dev == named.st_dev && opened.st_ino == named.st_ino ? std::move(file) : UniqueFd();
}

}  // namespace kreel
