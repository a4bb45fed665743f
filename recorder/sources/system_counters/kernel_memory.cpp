#include "recorder/sources/system_counters/kernel_memory.h"

#include <algorithm>
#include <array>

#include "format/base/contains.h"
#include "format/base/strings.h"
#include "format/model/counter_notes.h"
#include "recorder/machine/kernel_files.h"
#include "recorder/perf/ring.h"
#include "recorder/sources/system_counters/counter_files.h"

namespace kreel::recorder {
namespace {

constexpr int64_t kKibibyte = 1 << 10, kMebibyte = 1 << 20;

// Bounded, so that no sum of these can overflow.
int64_t to_bytes(uint64_t count, uint64_t unit) {
  constexpr uint64_t kMostBytes = uint64_t{1} << 56;
  return static_cast<int64_t>(std::min(count, kMostBytes / unit) * unit);
}

// In bytes.
struct MemoryInfo {
  int64_t total = 0, free = 0, of_programs = 0, slab = 0, stacks = 0, vmalloc = 0, huge = 0, other = 0;

  explicit MemoryInfo(const std::string& root) {
    uint64_t kibibytes_of_programs = 0, other_kibibytes = 0;
    for_each_line(root + "/proc/meminfo", [&](std::string_view line) {
      const std::string_view key = take_word(line);
      const uint64_t kibibytes = proc_number(take_word(line));
      const int64_t bytes = to_bytes(kibibytes, kKibibyte);
      if (key == "MemTotal:") total = bytes;
      if (key == "MemFree:") free = bytes;
      if (key == "Slab:") slab = bytes;
      if (key == "KernelStack:") stacks = bytes;
      if (key == "VmallocUsed:") vmalloc = bytes;
      if (key == "Hugetlb:") huge = bytes;
      if (is_one_of(key, {"Active:", "Inactive:", "Unevictable:"})) kibibytes_of_programs += kibibytes;
      if (is_one_of(key, {"PageTables:", "SecPageTables:", "Percpu:", "Zswap:", "Balloon:"}))
        other_kibibytes += kibibytes;
    });
    of_programs = to_bytes(kibibytes_of_programs, kKibibyte);
    other = to_bytes(other_kibibytes, kKibibyte);
  }
};

// The sum of the numbers that follow `key` in a file, as pages.
int64_t pages_after(const std::string& file, std::string_view key) {
  uint64_t pages = 0;
  for_each_line(file, [&](std::string_view line) {
    if (const size_t at = line.find(key); at != std::string_view::npos) {
      line.remove_prefix(at + key.size());
      pages += proc_number(take_word(line));
    }
  });
  return to_bytes(pages, page_size());
}

// Sizes are rounded, so that they do not change in every sample.
void add_rounded(CounterValues& values, std::string_view name, int64_t value, int64_t step) {
  values.add(name, static_cast<uint64_t>(std::max<int64_t>(value, 0) / step * step));
}

}  // namespace

void read_kernel_memory(const std::string& root, CounterValues& values) {
  const MemoryInfo memory(root);
  if (memory.total == 0) return;
  // Each CPU keeps a list of free pages, which MemFree leaves out.
  const int64_t spare = pages_after(root + "/proc/zoneinfo", " count:"),
                sockets = pages_after(root + "/proc/net/sockstat", " mem ");
  // Kernel stacks come from vmalloc on most machines.
  const int64_t known = memory.free + spare + memory.of_programs + memory.slab +
                        std::max(memory.vmalloc, memory.stacks) + memory.huge + memory.other + sockets;
  add_rounded(values, "unexplained_bytes", memory.total - known, kMebibyte);
  add_rounded(values, "socket_bytes", sockets, kMebibyte);
  add_rounded(values, "huge_page_bytes", memory.huge, 1);
  const std::string dentries = read_value(root + "/proc/sys/fs/dentry-state").value_or("");
  if (std::string_view rest = dentries; !rest.empty()) {
    const uint64_t all = proc_number(take_word(rest)), unused = proc_number(take_word(rest));
    add_rounded(values, "dentries_in_use", static_cast<int64_t>(all - unused), 64);
  }
  static constexpr std::array<KeyedCounter, 1> kDying{{{"nr_dying_descendants", "dying_cgroups"}}};
  for (const char* file : {"/sys/fs/cgroup/cgroup.stat", "/sys/fs/cgroup/unified/cgroup.stat"})
    add_listed(root + file, kDying, values);
}

void AllocatingFunctions::operator()(CounterValues& values) {
  const MemoryInfo memory(root_);
  const int64_t level = file_ == File::vmallocinfo ? memory.vmalloc - memory.stacks
                                                   : memory.total - memory.free - memory.of_programs;
  // A file that was too long stays so until memory has been freed.
  if (!level_ || level <= *level_ - kMebibyte || (level >= *level_ + kMebibyte && !was_too_long_)) {
    level_ = level;
    read();
  }
  values = last_;
}

// "0x...-0x... 20480 caller+0xe9/0x140 [module] pages=4 vmalloc N0=4", or "4096 1 file.c:12 [module]
// func:caller".
void AllocatingFunctions::read() {
  constexpr size_t kMostFunctions = 24;
  std::map<std::string, uint64_t, std::less<>> sums;
  size_t lines = 0;
  read_lines_while(root_ + (file_ == File::vmallocinfo ? "/proc/vmallocinfo" : "/proc/allocinfo"),
                   [&](std::string_view line) {
                     const std::string_view key = file_ == File::vmallocinfo ? " pages=" : " func:";
                     if (const size_t at = line.find(key); at != std::string_view::npos) {
                       std::string_view after = line.substr(at + key.size());
                       const std::string_view keyed = take_word(after), first = take_word(line);
                       take_word(line);
                       const std::string_view caller = file_ == File::vmallocinfo ? take_word(line) : keyed;
                       sums[std::string(caller.substr(0, caller.find_first_of("+.")))] +=
                           file_ == File::vmallocinfo ? proc_number(keyed) * page_size() : proc_number(first);
                     }
                     return ++lines < kMostLines;
                   });
  last_ = {};
  was_too_long_ = lines == kMostLines;
  if (was_too_long_) return last_.add(counter_notes::kOmitted, 1);
  std::vector<std::pair<uint64_t, std::string_view>> largest;
  for (const auto& [function, bytes] : sums) largest.emplace_back(bytes, function);
  std::ranges::sort(largest, std::greater{});
  for (const auto& [bytes, function] : std::span(largest).first(std::min(largest.size(), kMostFunctions))) {
    if (bytes >= kMebibyte) last_.add(std::string(function) + ".bytes", bytes);
  }
}

}  // namespace kreel::recorder
