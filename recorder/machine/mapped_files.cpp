#include "recorder/machine/mapped_files.h"

#include <fmt/core.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>
#include <unistd.h>

#include "format/base/regular_file.h"
#include "format/base/strings.h"
#include "format/system/elf/checked_elf.h"
#include "format/system/process/layout.h"
#include "recorder/machine/clock.h"
#include "recorder/machine/kernel_files.h"
#include "recorder/machine/proc_tasks.h"

namespace kreel::recorder {
namespace {

int64_t nanoseconds_of(const timespec& time) { return time.tv_sec * int64_t{1'000'000'000} + time.tv_nsec; }

std::pair<uint64_t, uint64_t> hex_pair(std::string_view text, char separator) {
  const size_t middle = text.find(separator);
  return {to_integer<uint64_t>(text.substr(0, middle), 16).value_or(0),
          to_integer<uint64_t>(text.substr(middle + 1), 16).value_or(0)};
}

// The link is read but not followed, so a hung file system of the process cannot block this.
bool has_exited(const std::string& folder) {
  char first = 0;
  return readlink((folder + "/root").c_str(), &first, 1) < 0 && errno == ENOENT;
}

}  // namespace

FileStamp FileStamp::of(int file) {
  struct stat status{};
  if (fstat(file, &status) != 0) return {};
  return {status.st_dev, status.st_ino, status.st_size, nanoseconds_of(status.st_mtim)};
}

bool is_stamped_since(int64_t stamp_ns, int64_t seen_unix_ns) {
  return stamp_ns > seen_unix_ns && stamp_ns <= unix_ns();
}

std::string process_folder(Pid pid) {
  std::string folder = fmt::format("/proc/{}", raw(pid));
  if (!has_exited(folder)) return folder;
  for (const Tid tid : list_threads(pid)) {
    if (std::string other = fmt::format("/proc/{}", raw(tid)); !has_exited(other)) return other;
  }
  return folder;
}

std::vector<MappedFile> read_mappings(Pid pid) {
  std::vector<MappedFile> files;
  const int64_t seen = unix_ns();
  for_each_line(process_folder(pid) + "/maps", [&](std::string_view line) {
    const auto [start, end] = hex_pair(take_word(line), '-');
    // Reads one mapping more than the limit, so that the caller notices that some are left out.
    if (take_word(line).find('x') == std::string_view::npos || files.size() > LayoutPool::kMaxMappings)
      return;
    MappedFile file{start, end, to_integer<uint64_t>(take_word(line), 16).value_or(0)};
    const auto [high, low] = hex_pair(take_word(line), ':');
    file.device = makedev(static_cast<unsigned>(high), static_cast<unsigned>(low));
    file.inode = to_integer<uint64_t>(take_word(line)).value_or(0);
    file.path = trim(line);
    file.seen_unix_ns = seen;
    files.push_back(std::move(file));
  });
  return files;
}

std::string path_of_mapping(const std::string& folder, uint64_t start, uint64_t end) {
  return fmt::format("{}/map_files/{:x}-{:x}", folder, start, end);
}

// Inodes are reused, so a file found by path whose ctime is later than the mapping may be another file. A
// file found through the mapping is the same one unless it was written to, so there only mtime counts.
void BuildIds::fill(Pid pid, MappedFile& file) {
  if (file.inode == 0) return;
  bool has_changed = false;
  const auto has_read = [&](const std::string& path, bool is_mapping) {
    struct stat status{};
    if (stat(path.c_str(), &status) != 0 || status.st_ino != file.inode) return false;
    has_changed =
        is_stamped_since(nanoseconds_of(is_mapping ? status.st_mtim : status.st_ctim), file.seen_unix_ns);
    const auto id = has_changed ? std::nullopt : read(path, status);
    if (id) file.build_id = *id;
    return id.has_value();
  };
  if (has_read(fmt::format("/proc/{}/root{}", raw(pid), file.path), false)) return;
  if (has_read(path_of_mapping(process_folder(pid), file.start, file.end), true)) return;
  if (!has_read(file.path, false) && has_changed) file.inode = 0;
}

std::optional<std::string> BuildIds::read(const std::string& path, const struct stat& status) {
  constexpr size_t kMostKnown = 2048, kMostBytes = 64;
  const int64_t changed_ns = nanoseconds_of(status.st_ctim);
  const std::pair key(status.st_dev, status.st_ino);
  {
    const std::scoped_lock lock(mutex_);
    const auto found = known_.find(key);
    if (found != known_.end() && found->second.changed_ns == changed_ns) return found->second.build_id;
  }
  const UniqueFd opened = open_regular_file(path);
  if (!opened || FileStamp::of(opened.get()).inode != status.st_ino) return std::nullopt;
  // Generated code can be mapped from a file that is not ELF. Such a file is identified by its inode.
  auto elf = CheckedElf::open(opened.get(), CheckedElf::Parts::segments);
  // Tools that edit a program can move its program headers away from the start of the file.
  if (elf && elf->segments().empty()) elf = CheckedElf::open(opened.get(), CheckedElf::Parts::small);
  std::string id = elf ? elf->build_id() : "";
  if (id.size() > kMostBytes) id.clear();
  const std::scoped_lock lock(mutex_);
  if (known_.size() >= kMostKnown) known_.clear();
  known_[key] = {changed_ns, id};
  return id;
}

}  // namespace kreel::recorder
