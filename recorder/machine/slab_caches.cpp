#include "recorder/machine/slab_caches.h"

#include <dirent.h>
#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <map>
#include <memory>
#include <utility>

#include "format/base/file.h"
#include "format/base/strings.h"
#include "format/system/kernel/kernel_version.h"
#include "recorder/machine/kernel_files.h"

namespace kreel::recorder {
namespace {

// Twice this is still less than kLongestWalk pages.
constexpr uint64_t kSmallCache = 16 << 20;

template <typename Visit>
void for_each_entry(const std::string& path, unsigned char type, Visit visit) {
  const std::unique_ptr<DIR, int (*)(DIR*)> folder(opendir(path.c_str()), closedir);
  while (const dirent* entry = folder ? readdir(folder.get()) : nullptr) {
    if (entry->d_type == type && entry->d_name[0] != '.') visit(*entry);
  }
}

// Merged caches share a folder such as ":0000192", and each has a link to it. /proc/slabinfo uses the name of
// the link that was made first.
std::map<std::string, std::pair<ino_t, std::string>> first_links(const std::string& folder) {
  std::map<std::string, std::pair<ino_t, std::string>> links;
  for_each_entry(folder, DT_LNK, [&](const dirent& entry) {
    const std::string target = read_link(folder + entry.d_name);
    if (target.empty()) return;
    const std::pair<ino_t, std::string> link(entry.d_ino, entry.d_name);
    auto& first = links.try_emplace(target, link).first->second;
    first = std::min(first, link);
  });
  return links;
}

}  // namespace

SlabReader::SlabReader(std::string root)
    : root_(std::move(root)),
      folder_(root_ + "/sys/kernel/slab/"),
      walks_all_(KernelVersion::parse(try_read_file(root_ + "/proc/sys/kernel/osrelease").value_or("")) <
                 KernelVersion{6, 10}) {}

// The first number of a file such as "157000 N0=157000".
uint64_t SlabReader::number(const std::string& cache, std::string_view file) const {
  const std::string text = try_read_file(fmt::format("{}{}/{}", folder_, cache, file)).value_or("");
  std::string_view rest = text;
  return to_integer<uint64_t>(take_word(rest)).value_or(0);
}

// Asking every cache for its partly used slabs costs more than all the rest. But a cache that was small last
// time has too few slabs to matter, unless all slab memory has grown much since.
bool SlabReader::are_all_short() {
  std::optional<uint64_t> total;
  for_each_line(root_ + "/proc/meminfo", [&](std::string_view line) {
    if (take_word(line) == "Slab:") total = to_integer<uint64_t>(take_word(line)).value_or(0) << 10;
  });
  const std::optional<uint64_t> before = std::exchange(total_bytes_, total);
  return total && before && *total < *before + kSmallCache && too_long_to_walk_.empty() &&
         std::ranges::none_of(
             large_, [&](const std::string& cache) { return number(cache, "partial") > kLongestWalk; });
}

std::vector<SlabUse> SlabReader::read() {
  if (!walks_all_) return read_slabinfo();
  // The older allocator, SLAB, walks nothing and has no /sys/kernel/slab. Without /sys the allocator is
  // unknown, so reading is not safe.
  if (access((root_ + "/sys/kernel").c_str(), F_OK) != 0) return {};
  if (are_all_short()) return read_slabinfo();
  std::vector<std::string> caches;
  for_each_entry(folder_, DT_DIR, [&](const dirent& entry) { caches.emplace_back(entry.d_name); });
  for (const std::string& cache : caches) {
    if (number(cache, "partial") > kLongestWalk) too_long_to_walk_.insert(cache);
  }
  return too_long_to_walk_.empty() ? read_slabinfo() : read_each(caches);
}

// "name active_objects objects object_size ...", after two lines of headings.
std::vector<SlabUse> SlabReader::read_slabinfo() {
  large_.clear();
  std::vector<SlabUse> uses;
  for_each_line(root_ + "/proc/slabinfo", [&](std::string_view line) {
    const std::string_view name = take_word(line);
    const auto active = to_integer<uint64_t>(take_word(line)), all = to_integer<uint64_t>(take_word(line));
    const auto bytes = to_integer<uint64_t>(take_word(line));
    if (!active || !all || !bytes) return;
    uses.push_back({std::string(name), *bytes, *active});
    if (*all * *bytes >= kSmallCache) large_.emplace_back(name);
  });
  return uses;
}

std::vector<SlabUse> SlabReader::read_each(const std::vector<std::string>& caches) const {
  const auto links = first_links(folder_);
  std::vector<SlabUse> uses;
  for (const std::string& cache : caches) {
    const auto link = cache.starts_with(':') ? links.find(cache) : links.end();
    uses.push_back({link != links.end() ? link->second.second : cache, number(cache, "slab_size"),
                    number(cache, too_long_to_walk_.contains(cache) ? "total_objects" : "objects")});
  }
  return uses;
}

}  // namespace kreel::recorder
