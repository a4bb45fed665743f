#include "recorder/sources/system_counters/largest_processes.h"

#include <fmt/core.h>
#include <sys/stat.h>

#include <algorithm>

#include "format/base/sort_unique.h"
#include "recorder/machine/kernel_files.h"
#include "recorder/perf/ring.h"

namespace kreel::recorder {

void LargestProcesses::operator()(CounterValues& values) {
  constexpr size_t kMostProcesses = 16;
  // Sizes are rounded, so that they do not change in every sample.
  constexpr uint64_t kMebibyte = 1 << 20, kSmallest = 16 * kMebibyte;
  std::vector<Pid> pids = rota_.next();
  pids.insert(pids.end(), followed_.begin(), followed_.end());
  sort_unique(pids);
  std::vector<std::tuple<uint64_t, Pid, uint64_t>> sizes;  // the last is the part that is not shared
  for (const Pid pid : pids) {
    const std::string text = read_value(rota_.file(pid, "statm")).value_or("");
    std::string_view rest = text;
    take_word(rest);
    const uint64_t resident = proc_number(take_word(rest)),
                   shared = std::min(proc_number(take_word(rest)), resident);
    const auto bytes_of = [](uint64_t pages) { return pages * page_size() / kMebibyte * kMebibyte; };
    if (bytes_of(resident) > 0) sizes.emplace_back(bytes_of(resident), pid, bytes_of(resident - shared));
  }
  std::ranges::sort(sizes, std::greater{});
  sizes.resize(std::min(sizes.size(), kMostProcesses));
  followed_.clear();
  for (const auto& [bytes, pid, own_bytes] : sizes) {
    followed_.push_back(pid);
    if (bytes < kSmallest) continue;
    values.add(fmt::format("{}.resident_bytes", raw(pid)), bytes);
    values.add(fmt::format("{}.anon_bytes", raw(pid)), own_bytes);
    // A folder has two links, and one more for each folder in it.
    if (struct stat status{}; stat(rota_.file(pid, "task").c_str(), &status) == 0 && status.st_nlink > 2)
      values.add(fmt::format("{}.threads", raw(pid)), status.st_nlink - 2);
  }
}

}  // namespace kreel::recorder
