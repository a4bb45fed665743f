#include "recorder/sources/system_counters/descriptor_counts.h"

#include <dirent.h>
#include <fmt/core.h>
#include <sys/resource.h>
#include <sys/stat.h>

#include <algorithm>
#include <memory>
#include <span>

#include "format/base/strings.h"
#include "recorder/machine/kernel_files.h"
#include "recorder/machine/proc_tasks.h"

namespace kreel::recorder {
namespace {

// Nothing if the folder may not be read, or has more than `entries_left`.
std::optional<uint64_t> count_descriptors(const std::string& path, bool size_is_count, size_t& entries_left) {
  struct stat status{};
  if (entries_left == 0) return std::nullopt;
  --entries_left;
  if (stat(path.c_str(), &status) != 0 || size_is_count) return status.st_size;
  const std::unique_ptr<DIR, int (*)(DIR*)> folder(opendir(path.c_str()), closedir);
  if (folder == nullptr) return errno == ENOENT ? std::optional<uint64_t>(0) : std::nullopt;
  uint64_t count = 0;
  for (; entries_left > 0; --entries_left) {
    const dirent* entry = readdir(folder.get());
    if (entry == nullptr) return count;
    count += entry->d_name[0] != '.' ? 1 : 0;
  }
  return std::nullopt;
}

}  // namespace

void DescriptorCounts::operator()(CounterValues& values) {
  constexpr uint64_t kLeastChange = 128;
  const std::string text = read_value(root_ + "/proc/sys/fs/file-nr").value_or("");
  std::string_view rest = text;
  const uint64_t files = proc_number(take_word(rest));
  if (files > 0 &&
      (!files_ || std::max(files, *files_) - std::min(files, *files_) >= std::max(kLeastChange, files / 64)))
    count(files);
  values = last_;
}

void DescriptorCounts::count(uint64_t files) {
  constexpr size_t kMostProcesses = 8;
  constexpr uint64_t kFewest = 128;
  files_ = files;
  last_ = {};
  last_.add("files", files);
  std::vector<std::pair<uint64_t, Pid>> counts;
  size_t entries_left = kMostEntries;
  struct stat own{};
  const bool size_is_count = stat((root_ + "/proc/self/fd").c_str(), &own) == 0 && own.st_size > 0;
  std::optional<uint64_t> total = 0;
  for (const Pid pid : list_processes(root_)) {
    const auto count =
        count_descriptors(fmt::format("{}/proc/{}/fd", root_, raw(pid)), size_is_count, entries_left);
    total = total && count ? std::optional(*total + *count) : std::nullopt;
    if (count >= kFewest) counts.emplace_back(count.value_or(0), pid);
  }
  if (total) last_.add("held", *total);
  std::ranges::sort(counts, std::greater{});
  for (const auto& [count, pid] : std::span(counts).first(std::min(counts.size(), kMostProcesses))) {
    last_.add(fmt::format("{}.open", raw(pid)), count);
    if (rlimit limit{}; prlimit(raw(pid), RLIMIT_NOFILE, nullptr, &limit) == 0)
      last_.add(fmt::format("{}.limit", raw(pid)), limit.rlim_cur);
  }
}

}  // namespace kreel::recorder
