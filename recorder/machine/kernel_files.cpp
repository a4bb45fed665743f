#include "recorder/machine/kernel_files.h"

#include <dirent.h>
#include <fcntl.h>
#include <mntent.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <climits>
#include <memory>

#include "format/base/file.h"
#include "format/base/strings.h"

namespace kreel::recorder {
namespace {

std::vector<std::string> list_entries(const std::string& path, bool only_folders) {
  std::vector<std::string> names;
  const std::unique_ptr<DIR, int (*)(DIR*)> folder(opendir(path.c_str()), closedir);
  while (const dirent* entry = folder != nullptr ? readdir(folder.get()) : nullptr) {
    if (entry->d_name[0] != '.' && (!only_folders || entry->d_type == DT_DIR))
      names.emplace_back(entry->d_name);
  }
  return names;
}

void read_lines(const UniqueFd& file, const std::function<bool(std::string_view)>& visit) {
  std::array<char, 16384> buffer;
  std::string pending;
  for (ssize_t done = 0; (done = read(file.get(), buffer.data(), buffer.size())) > 0;) {
    pending.append(buffer.data(), static_cast<size_t>(done));
    size_t start = 0;
    for (size_t end = 0; (end = pending.find('\n', start)) != std::string::npos; start = end + 1) {
      if (!visit(std::string_view(pending).substr(start, end - start))) return;
    }
    pending.erase(0, start);
  }
  if (!pending.empty()) visit(pending);
}

}  // namespace

std::optional<std::string> read_value(const std::string& path) {
  const auto text = try_read_file(path);
  return text ? std::optional(std::string(trim(*text))) : std::nullopt;
}

std::string read_link(const std::string& path) {
  std::array<char, PATH_MAX> target;
  const ssize_t size = readlink(path.c_str(), target.data(), target.size());
  return {target.data(), static_cast<size_t>(std::max<ssize_t>(size, 0))};
}

std::optional<std::string> read_sysctl(std::string_view name) {
  std::string path = "/proc/sys/" + std::string(name);
  std::ranges::replace(path, '.', '/');
  return read_value(path);
}

bool for_each_line(const std::string& path, const std::function<void(std::string_view)>& visit) {
  const UniqueFd fd(open(path.c_str(), O_RDONLY | O_CLOEXEC));
  if (fd) for_each_line(fd, visit);
  return static_cast<bool>(fd);
}

void for_each_line(const UniqueFd& file, const std::function<void(std::string_view)>& visit) {
  read_lines(file, [&](std::string_view line) {
    visit(line);
    return true;
  });
}

void read_lines_while(const std::string& path, const std::function<bool(std::string_view)>& visit) {
  read_lines(UniqueFd(open(path.c_str(), O_RDONLY | O_CLOEXEC)), visit);
}

std::vector<std::string> list_folder(const std::string& path) { return list_entries(path, false); }

std::vector<std::string> list_subfolders(const std::string& path) { return list_entries(path, true); }

std::vector<std::string> find_mounts(std::string_view type, std::string_view option) {
  std::vector<std::string> paths;
  const std::unique_ptr<FILE, int (*)(FILE*)> table(setmntent("/proc/mounts", "re"), endmntent);
  while (const mntent* entry = table != nullptr ? getmntent(table.get()) : nullptr) {
    if (entry->mnt_type == type &&
        (option.empty() || hasmntopt(entry, std::string(option).c_str()) != nullptr)) {
      paths.emplace_back(entry->mnt_dir);
    }
  }
  return paths;
}

}  // namespace kreel::recorder
