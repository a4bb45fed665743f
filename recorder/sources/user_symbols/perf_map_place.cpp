#include "recorder/sources/user_symbols/perf_map_place.h"

#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include "format/base/read_clock.h"
#include "format/base/regular_file.h"
#include "format/base/strings.h"
#include "recorder/machine/host.h"
#include "recorder/machine/kernel_files.h"
#include "recorder/machine/task_stat.h"
#include "recorder/sources/user_symbols/code_file.h"

namespace kreel::recorder {
namespace {

constexpr int64_t kSecond = 1'000'000'000;

std::optional<int64_t> start_time(const std::string& process) {
  const TaskStat stat(process + "/stat");
  if (!stat.exists()) return std::nullopt;
  const Duration boot = read_clock(CLOCK_REALTIME) - read_clock(CLOCK_BOOTTIME);
  return boot.count() + static_cast<int64_t>(stat[StatField::start_time]) * (kSecond / sysconf(_SC_CLK_TCK));
}

// The owner of a mount namespace could bind-mount any file, even one that they cannot read, over the map.
bool is_on_same_mount(int file, int folder) {
  const auto mount_of = [](int fd) {
    std::string mount;
    for_each_line(fmt::format("/proc/self/fdinfo/{}", fd), [&](std::string_view line) {
      if (line.starts_with("mnt_id:")) mount = line;
    });
    return mount;
  };
  return mount_of(file) == mount_of(folder);
}

UniqueFd open_folder(const std::string& path) {
  return UniqueFd(::open(path.c_str(), O_PATH | O_DIRECTORY | O_CLOEXEC));
}

}  // namespace

PerfMapPlace::PerfMapPlace(const Sighting& sighting) : started_unix_ns_(sighting.unix_ns - kSecond) {
  std::string own_id = std::to_string(raw(sighting.pid));
  if (proc_shows_our_pids()) {
    const std::string process = process_folder(sighting.pid);
    folder_ = open_folder(process + "/root/tmp");
    started_unix_ns_ = start_time("/proc/" + own_id).value_or(started_unix_ns_);
    // The last field of each line: the pid in the innermost namespace, and the file system uid.
    for_each_line(process + "/status", [&](std::string_view line) {
      const std::string_view last = trim(line.substr(line.rfind('\t') + 1));
      if (line.starts_with("NStgid:")) own_id = last;
      if (line.starts_with("Uid:")) owner_ = to_integer<uid_t>(last);
    });
  }
  if (!folder_) folder_ = open_folder("/tmp");
  name_ = fmt::format("perf-{}.map", own_id);
}

UniqueFd PerfMapPlace::open() const {
  constexpr int64_t kClockSlack = kSecond / 20;  // files are stamped by a coarse clock
  UniqueFd file = open_regular_file(name_, O_NOFOLLOW, folder_.get());
  struct stat status{};
  if (!file || fstat(file.get(), &status) != 0) return {};
  if (!is_on_same_mount(file.get(), folder_.get())) return {};
  // The process may have made the file before it dropped root. But its /tmp could be any folder of root's, so
  // a file of root's is accepted only if all may read it, or if the folder is sticky like a real /tmp.
  struct stat folder{};
  const bool is_public = (status.st_mode & S_IROTH) != 0 ||
                         (fstat(folder_.get(), &folder) == 0 && (folder.st_mode & S_ISVTX) != 0);
  const bool is_own =
      !owner_ || status.st_uid == *owner_ || (status.st_uid == 0 && status.st_nlink <= 1 && is_public);
  const bool is_fresh = FileStamp::of(file.get()).modified_ns + kClockSlack >= started_unix_ns_;
  return is_own && is_fresh ? std::move(file) : UniqueFd();
}

}  // namespace kreel::recorder
